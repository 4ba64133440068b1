# Lists what C headers of the ABI declare, a line each and without comments:
#
#   field STRUCT NAME: DECLARATION    constant NAME    other TEXT
use strict;

for my $path (@ARGV) {
  open my $file, '<', $path or die "cannot read $path";
  local $_ = do { local $/; <$file> };
  s{/\*.*?\*/}{}gs;
  # Only these two kinds of macro may change, and each only upwards.
  print "other $1\n" while s/^#define (?!\w+_(?:LEVEL|REVISION)\b)(\w+ .*)$//m;
  s/^#.*//mg;
  s/\s+/ /g;
  while (s/enum \{(.*?)\};//) {
    print "constant $_\n" for $1 =~ /(\w+) =/g;
  }
  while (s/typedef struct (\w+) \{(.*?) \} \w+;//) {
    my ($struct, $body) = ($1, $2);
    for my $field ($body =~ / ([^;]+);/g) {
      $field =~ /\(\*(\w+)\)/ or $field =~ /(\w+)(?:\[\d+\])?$/ or die "cannot read '$field'";
      print "field $struct $1: $field\n";
    }
  }
  print "other $_\n" for /\s*([^;]+);/g;
}
