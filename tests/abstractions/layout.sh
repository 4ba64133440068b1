#!/usr/bin/env bash
# Plugins that are already built rely on all that level1/ declares. In today's headers each of those
# declarations must read the same, and each size, offset and constant be as in level1/layout.txt.
source "$SOURCE/tests/script.sh"
here=$SOURCE/tests/abstractions
export LC_ALL=C

mapfile -t headers < <(cd "$here/level1" && find heddle -name '*.h' | sort)
(cd "$here/level1" && perl "$here/declarations.pl" "${headers[@]}") >frozen.txt
(cd "$SOURCE/abstractions/include" && perl "$here/declarations.pl" "${headers[@]}") >current.txt
changed=$(comm -23 <(sort -u frozen.txt) <(sort -u current.txt))
[[ -z $changed ]] || fail "these declarations of level 1 have changed:"$'\n'"$changed"

{
  printf '#include <%s>\n' stddef.h stdio.h "${headers[@]}"
  cat <<'END'
#define CONSTANT(name) printf(#name " = %d\n", name);
#define FROZEN(type) printf(#type " has %zu bytes\n", sizeof(type));
#define FIELD(type, name) \
  printf(#type "." #name " at %zu has %zu\n", offsetof(type, name), sizeof(((type*)0)->name));
int main(void) {
END
  previous=
  while read -r kind owner name _; do
    [[ $kind != constant ]] || echo "CONSTANT($owner)"
    [[ $kind == field ]] || continue
    # The first field tells whether a struct may grow. The start of a command may not.
    if [[ $owner != "$previous" ]]; then
      [[ $name =~ ^(struct_size|command):$ && $owner != heddle_command ]] || echo "FROZEN($owner)"
    fi
    previous=$owner
    echo "FIELD($owner, ${name%:})"
  done <frozen.txt
  echo '}'
} >layout.c

for compiler in "$CC -std=c11" "$CXX -std=c++20 -xc++"; do
  $compiler -I "$SOURCE/abstractions/include" layout.c -o layout
  ./layout | diff -u "$here/level1/layout.txt" - || fail "the layout differs under $compiler"
done
