#!/usr/bin/env bash
# Each library exports what the releases have listed, and nothing else. Add a new function to the
# newest list. Never remove one.
source "$SOURCE/tests/script.sh"
export LC_ALL=C

compare() {
  nm --dynamic --defined-only --demangle --just-symbols "$BUILD/lib/lib$1.so" |
    sed -e 's/std::__cxx11::basic_string<char, [^>]*>, [^>]*> >/std::string/g' \
      -e 's/std::basic_string_view<char, [^>]*> >/std::string_view/g' \
      -e 's/, 18446744073709551615ul>/>/g' -e 's/heddle:://g' | sort -u >exported
  sort -u "$SOURCE/tests/compatibility/symbols/$1"-[0-9]*.txt | diff --unified=0 - exported
}

compare heddle
[[ ! -e $BUILD/lib/libheddle-mpi.so ]] || compare heddle-mpi
