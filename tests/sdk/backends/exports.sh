#!/usr/bin/env bash
# Every file in PLUGINS, a list with colons, exports the entry function and nothing else.
source "$SOURCE/tests/script.sh"
IFS=: read -ra files <<<"$PLUGINS"
((${#files[@]} > 0)) || fail "there is no plugin to check"
for file in "${files[@]}"; do
  symbols=$(nm --dynamic --defined-only --format=just-symbols "$file")
  [[ $symbols == heddle_plugin_entry ]] || fail "$file exports:"$'\n'"$symbols"
done
