# Reads `readelf --debug-dump=info`, and prints the size, member offsets and enumerators of each
# type in namespace heddle. Templates are left out, since the library is given none.
use strict;
use warnings;

my @path;
local $/ = "\n <";
while (my $entry = <STDIN>) {
  my ($depth, $tag) = $entry =~ /^(\d+)><\w+>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)/ or next;
  my %has = $entry =~ /DW_AT_(\w+) *: (?:\(.*?\): )?(.*)/g;
  $#path = $depth - 1;
  push @path, $tag eq 'inheritance' ? 'base' : $has{name} // '<';
  my $name = join '::', @path[1 .. $#path];
  next if $name !~ /^heddle::/ || $name =~ /</;
  my %fact = (
    structure_type => 'byte_size', class_type => 'byte_size', union_type => 'byte_size',
    enumeration_type => 'byte_size', member => 'data_member_location', enumerator => 'const_value');
  my $value = $has{$fact{$tag} // ''} // next;
  $value = hex $value if $value =~ /^0x/;
  print $name =~ s/^heddle:://r, $tag eq 'member' ? ' at ' : $tag eq 'enumerator' ? ' = ' : ' has ', "$value\n";
}
