#!/usr/bin/env bash
# Each fault in faults.txt fails its rule, for the reason given there, and each rule has a fault.
source "$SOURCE/tests/script.sh"
export PATH=$BUILD/bin:$PATH
# The sanitizers' preset preloads lavapipe, which would only slow each start.
unset LD_PRELOAD
ulimit -c 0
here=$SOURCE/tests/sdk/conformance
mkdir kernels
cp "$SOURCE/sdk/conformance/kernels/reverse.glsl" kernels/dynamic.glsl

# try FAULT NEEDS REASON
try() {
  local rule=${1%:*} plugin=$BROKEN timeout=60 report status=0
  export HEDDLE_FAULT=$1
  [[ $2 == text ]] || export HEDDLE_FAULT_SPIRV_ONLY=1
  [[ $2 != time ]] || timeout=16
  [[ $rule != plugin.exports ]] || plugin=$EXPORTING
  local flags=(--rule "$rule" --timeout "$timeout" --kernels kernels)
  [[ $rule != abi.lent_options ]] || flags+=(--backend-option broken.threads=2)
  report=$(heddle conform "$plugin" "${flags[@]}" 2>&1) || status=$?
  [[ $status == 1 && $report == *"FAILED   $rule"$'\n'*"but: "*"$3"*" 1 failed"* ]] ||
    fail "$1 did not fail with '$3':"$'\n'"$report"
}

waiting=() wrong=0
while read -r fault needs reason; do
  [[ $fault != '#'* ]] || continue
  if [[ $needs == time ]]; then
    try "$fault" "$needs" "$reason" &
    waiting+=($!)
  else
    (try "$fault" "$needs" "$reason") || wrong=1
  fi
done <"$here/faults.txt"
for job in "${waiting[@]}"; do wait "$job" || wrong=1; done
((wrong == 0))

# A file that is no plugin has every rule listed, and none run.
{ heddle conform "$here/faults.txt" 2>/dev/null || true; } |
  sed -nE 's/^(skipped|FAILED) +([^:]+).*/\2/p' | sort >rules.txt
sed -nE 's/^([a-z][^: ]*).*/\1/p' "$here/faults.txt" | sort -u | diff rules.txt - ||
  fail "the rules and the faults differ"
