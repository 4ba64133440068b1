#!/usr/bin/env bash
# Compiled programs rely on each size, offset and enumerator that a release has listed in layouts/.
# Remove a line only for the size of a struct whose comment lets it grow.
source "$SOURCE/tests/script.sh"
here=$SOURCE/tests/compatibility
export LC_ALL=C

flags=(-std=c++20 -g -fno-eliminate-unused-debug-types)
flags+=(-I "$SOURCE/host/include" -I "$SOURCE/abstractions/include")
sort -u "$here"/layouts/*.txt >listed
if [[ $MPI_INCLUDES ]]; then
  IFS=: read -ra folders <<<"$SOURCE/host/mpi/include:$MPI_INCLUDES"
  flags+=("${folders[@]/#/-I}" -DOMPI_SKIP_MPICXX -include heddle/mpi.hpp)
else
  sed -i '/^mpi::/d' listed
fi
"$CXX" "${flags[@]}" -c -xc++ - -o all.o <<<'#include <heddle/heddle.hpp>'
readelf --debug-dump=info all.o | perl "$here/layout.pl" | sort -u >current
changed=$(comm -23 listed current)
[[ -z $changed ]] || fail "these no longer hold:"$'\n'"$changed"
