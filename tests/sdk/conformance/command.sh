#!/usr/bin/env bash
# What `heddle conform` does around the rules.
source "$SOURCE/tests/script.sh"
export PATH=$BUILD/bin:$PATH TERM=xterm
unset LD_PRELOAD
ulimit -c 0

# conform STATUS ARGUMENT... leaves the two streams in out and err.
conform() {
  local status=0
  heddle conform "${@:2}" >out 2>err || status=$?
  [[ $status == "$1" ]] || fail "conform ${*:2} gave status $status, not $1:"$'\n'"$(cat out err)"
}
said() { for line; do expect 0 "$line" cat out; done; }

# survives MANNER REASON ARGUMENT...: the rules before and after the one that never returns pass.
survives() {
  HEDDLE_FAULT=buffer.sizes:$1 conform 1 "$BROKEN" --rule buffer --rule command.fill "${@:3}"
  said '^passed   buffer.pointers$' '^FAILED   buffer.sizes$' "^ +but: $2" \
    '^passed   command.fill$' '^5 passed, 1 failed, 0 skipped$'
  expect 0 '^heddle: .*broken.so failed 1 rule$' cat err
}
survives exit 'the process exited with status [0-9]+$'
survives hang 'timed out after 5 s$' --timeout 5
survives crash 'the process died of signal 11'
said '^ +\| last words$' '^ +rule: A buffer can have any size'

# no_plugin FILE REASON
no_plugin() {
  conform 1 "$1"
  said '^FAILED   plugin.entry$' "but: .*$2" '^skipped  queue.order: plugin.entry failed$' \
    '^0 passed, 1 failed'
}
printf '%200s' text >text.so
no_plugin text.so 'invalid ELF header'
no_plugin "$NO_ENTRY" 'does not export heddle_plugin_entry'
no_plugin "$MISSING_LIBRARY" libhost_absent.so
head -c 5000 "$BROKEN" >short.so
no_plugin short.so ''

expect 2 '^heddle: cannot read absent.so: No such file' heddle conform absent.so
expect 2 '^heddle: \. is not a file$' heddle conform .
expect 2 "'queu' is neither a rule" heddle conform "$LEVEL1" --rule queu
expect 2 'there is no device 1; the plugin has 1' heddle conform "$LEVEL1" --device 1
expect 2 'text.so is not a folder' heddle conform "$LEVEL1" --kernels text.so
expect 2 "has no setting level1.speed" heddle conform "$LEVEL1" --backend-option level1.speed=1
expect 2 '^heddle: isa' heddle conform "$BROKEN" --backend-option broken.isa=z80

# A bare name is the file here, and skips say why.
cp "$LEVEL1" here.so
conform 0 here.so --rule queue.stop_running --rule timestamps.intervals --rule dispatch.ids
said "^level1, from $work/here.so$" '^level1:0  Adder$' '^3 passed, 0 failed, 3 skipped$' \
  '^skipped  queue.stop_running: the device lacks HEDDLE_FEATURE_STOP_RUNNING$' \
  '^skipped  timestamps.intervals: the device lacks the extension heddle.timestamps$' \
  "^skipped  dispatch.ids: the suite has no kernel 'ids' in the device's languages$"
[[ ! -s err ]] || fail "a file got progress: $(<err)"

# The user's settings do not reach the rules that go through the host.
echo 'not TOML' >wrong.toml
HEDDLE_CONFIG=wrong.toml HEDDLE_FAULT_SPIRV_ONLY=1 conform 0 "$BROKEN" --rule meaning.slices -v
said '^passed   meaning.slices$' '^ +rule: A slice starts at any element'

# CMake is a strict reader of JSON.
HEDDLE_FAULT=buffer.sizes:crash conform 1 "$BROKEN" --rule buffer --json
cat >fields.cmake <<'END'
file(READ out report)
foreach(path backend passed failed skipped results.0.device results.4.rule results.4.device
             results.4.verdict results.4.reason results.4.output)
  string(REPLACE "." ";" path ${path})
  string(JSON value GET "${report}" ${path})
  string(APPEND values "${value}|")
endforeach()
message("${values}")
END
expect 0 '^broken\|4\|1\|0\|\|buffer.sizes\|0\|failed\|the process died of .*\|last words$' \
  cmake -P fields.cmake

# On a terminal each rule is shown as it starts, and the line is erased before the report.
on_terminal() { script --quiet --return --command "$*" /dev/null </dev/null | tr '\r\033' RE; }
expect 0 '^RE\[K\[1/5\] plugin.entryRE.*\[5/5\] buffer.sizesRE\[Klevel1, from' \
  on_terminal heddle conform here.so --rule buffer
expect 0 '^level1, from' on_terminal TERM=dumb heddle conform here.so --rule buffer
