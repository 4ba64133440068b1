# shellcheck shell=bash
# What every test script starts with. It works in an empty folder outside the checkout, and sees
# none of the user's settings. CTest gives it SOURCE, BUILD, SAMPLES, CC and CXX.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset HEDDLE_CONFIG HEDDLE_DEVICE HEDDLE_PLUGIN_PATH LD_LIBRARY_PATH
export HEDDLE_CACHE_DIR=$work/cache XDG_CONFIG_HOME=$work/settings CMAKE_GENERATOR=Ninja

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect STATUS PATTERN COMMAND...: some line of the output matches the extended expression.
expect() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  [[ $status == "$1" ]] || fail "${*:3} gave status $status, not $1:"$'\n'"$output"
  grep -qE -- "$2" <<<"$output" || fail "${*:3} did not say '$2':"$'\n'"$output"
}

# install_and_move NAME: installs to one place and moves that to $prefix, which ends in NAME.
install_and_move() {
  prefix=$work/$1
  cmake --install "$BUILD" --prefix "$work/first" >/dev/null
  mv "$work/first" "$prefix"
  export CMAKE_PREFIX_PATH=$prefix
}

# build FOLDER [SETTING]...: configures and builds a project, in FOLDER/build.
build() {
  cmake -S "$1" -B "$1/build" "${@:2}"
  cmake --build "$1/build" --parallel 1
}

# The manual's first program runs on both backends.
expect_squares() {
  local backend
  for backend in cpu vulkan; do
    expect 0 "^0 1 4 9 16 on $backend:0$" env HEDDLE_DEVICE=$backend "$@"
  done
}
