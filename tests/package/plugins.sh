#!/usr/bin/env bash
# Backends build against a moved prefix alone, export one symbol, and conform.
source "$SOURCE/tests/script.sh"
install_and_move moved
export PATH=$prefix/bin:$PATH POCL_CACHE_DIR=$work/pocl

check_plugin() {
  ! ninja -C build -t deps | grep -F "$SOURCE/" || fail "$1 reads the source tree"
  PLUGINS=$PWD/build/$1 bash "$SOURCE/tests/sdk/backends/exports.sh"
}

cp -r "$prefix/share/heddle/example" example
cd example
expect 0 '^y = 0.5 1 1.5 2$' bash -e "$SAMPLES/backends/a-backend-in-c.sh"
check_plugin heddle-opencl.so
expect 0 ' 0 failed' heddle conform build/heddle-opencl.so

mkdir ../mine
cd ../mine
cp "$SAMPLES/backends/a-first-plugin.inc" plugin.cpp
cp "$SAMPLES/backends/a-first-plugin.cmake" CMakeLists.txt
expect 0 '^x = 11 12 13$' bash -e "$SAMPLES/backends/a-first-plugin.sh"
check_plugin mine.so
expect 0 ' 0 failed' heddle conform build/mine.so

# With the front end, a backend that takes only SPIR-V runs GLSL.
cp "$SOURCE/tests/sdk/backends/spirv_only_plugin.cpp" .
cat >>CMakeLists.txt <<'END'
find_package(Heddle 1 REQUIRED COMPONENTS sdk shader)
heddle_add_plugin(spirv SOURCES spirv_only_plugin.cpp LIBRARIES Heddle::shader ${CMAKE_DL_LIBS})
END
cmake --build build --parallel 1
check_plugin spirv.so
# Its workgroups have at most 128 invocations.
sed 's/local_size_x = 256/local_size_x = 64/' "$SOURCE/tools/bench/kernels/saxpy.comp" >saxpy.comp
expect 0 '^y = 0.5 1$' env HEDDLE_PLUGIN_PATH="$PWD/build/spirv.so" \
  heddle run saxpy.comp --device spirv-only \
  --backend-option "spirv-only.driver=$(find "$prefix" -name heddle-cpu.so)" \
  --threads 2 --arg x=1,2 --arg y=zeros:2 --arg n=2 --arg a=0.5 --print y
