#!/usr/bin/env bash
# The programs written for 1.0 build against the installed package, and run on both backends.
source "$SOURCE/tests/script.sh"
install_and_move moved
cp -r "$SOURCE/tests/compatibility/programs" .
build programs
ctest --test-dir programs/build --output-on-failure --no-tests=error
