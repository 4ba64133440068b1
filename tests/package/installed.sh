#!/usr/bin/env bash
# A prefix that has been moved serves the command, CMake and pkg-config.
source "$SOURCE/tests/script.sh"
install_and_move moved
libraries=$(dirname "$(find "$prefix" -name libheddle.so)")

! grep -rIlF -e "$SOURCE/" -e "$BUILD" -e "$work/first" "$prefix" || fail "those name another place"
expect 0 'SONAME.*\[libheddle\.so\.1\]' readelf --dynamic "$libraries/libheddle.so"
expect 0 "$libraries/heddle/heddle-cpu.so" "$prefix/bin/heddle" devices --json
expect 0 "=> $prefix/.*libheddle" ldd "$prefix/bin/heddle"

mkdir app
cp "$SAMPLES/installing/a-first-program.inc" app/main.cpp
cp "$SAMPLES/installing/with-find_package.cmake" app/CMakeLists.txt
build app
expect_squares app/build/squares
ninja -C app/build -t deps >headers
expect 0 "$prefix/include/heddle/runtime.hpp" cat headers
! grep -iE '/(llvm|shaderc|vulkan|spirv|boost|fmt|xsimd)[^/]*/' headers | grep -v /lib/clang/ ||
  fail "a program needs those headers"

echo 'find_package(Heddle REQUIRED COMPONENTS abacus)' >>app/CMakeLists.txt
expect 1 "no component 'abacus'" cmake app/build

cd app
PKG_CONFIG_PATH=$libraries/pkgconfig bash -e "$SAMPLES/installing/with-pkg-config.sh"
expect_squares ./squares
