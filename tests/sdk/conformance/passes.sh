# shellcheck shell=bash
source "$SOURCE/tests/script.sh"
export PATH=$BUILD/bin:$PATH

# passes LEAST ARGUMENT...: no rule fails, and at least so many pass. It leaves report.txt.
passes() {
  heddle conform "${@:2}" >report.txt || fail "$(<report.txt)"
  local count
  count=$(grep -c '^passed ' report.txt)
  ((count >= $1)) || fail "only $count rules passed:"$'\n'"$(<report.txt)"
}
