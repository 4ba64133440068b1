#!/usr/bin/env bash
# FetchContent from a git URL builds the library and its plugins, and nothing else.
source "$SOURCE/tests/script.sh"
mkdir repository app
cp -r "$SOURCE"/{CMakeLists.txt,abstractions,host,plugins,sdk,tests,tools} repository
export GIT_CONFIG_GLOBAL=/dev/null
git -C repository init --quiet --initial-branch main
git -C repository add .
git -C repository -c user.name=test -c user.email=test commit --quiet --message Heddle

cp "$SAMPLES/installing/a-first-program.inc" app/main.cpp
cp "$SAMPLES/installing/with-fetchcontent.cmake" app/CMakeLists.txt
# Clang builds it in half of GCC's time.
if command -v clang++-19; then export CC=clang-19 CXX=clang++-19; fi
cmake -S app -B app/build -DHEDDLE_URL="file://$work/repository" -DCMAKE_CXX_FLAGS=-O0
cmake --build app/build --target squares --parallel 1
expect_squares app/build/squares

expect 0 'no work to do' cmake --build app/build
! grep -E 'GTest|CLI11|MPI_CXX_COMPILER' app/build/CMakeCache.txt || fail "it looked for too much"
cmake --install app/build --prefix installed
[[ ! -e installed ]] || fail "it installs files unasked"

cp -r "$SOURCE/host/examples/saxpy.comp" app
echo 'heddle_embed_kernels(squares FILES saxpy.comp)' >>app/CMakeLists.txt
expect 0 'embedding the kernels' cmake --build app/build --parallel 1
