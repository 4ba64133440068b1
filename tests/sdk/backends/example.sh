#!/usr/bin/env bash
# sdk/example through the heddle command.
source "$SOURCE/tests/script.sh"
export PATH=$BUILD/bin:$PATH HEDDLE_PLUGIN_PATH=$EXAMPLE_PLUGIN POCL_CACHE_DIR=$work/pocl
saxpy=("$SOURCE/sdk/example/saxpy.cl" --threads 4 --arg 'x=1,2,3,4' --arg y=zeros:4 --arg n=3
       --arg a=0.5)

expect 0 'opencl:0' heddle devices
expect 0 '^y = 0.5 1 1.5 0$' heddle run "${saxpy[@]}" --device opencl --print y
expect 0 '"cache": *"disk"' heddle run "${saxpy[@]}" --device auto --json
expect 2 "cpu:0: it does not take the language 'opencl'" env HEDDLE_DEVICE=cpu heddle run "${saxpy[@]}"
expect 0 'float\[\]' heddle inspect "$SOURCE/sdk/example/saxpy.cl" --device opencl
expect 2 'backends.opencl.fast_maths must be true or false' \
  heddle devices --backend-option opencl.fast_maths=3

# Each language is compared on the devices that take it.
expect 0 '^opencl:0: y = 0.5 1 1.5 0$' heddle compare "${saxpy[@]}" --print y
expect 0 '^cpu:0: y = 0.5 1 1.5 0$' \
  heddle compare "$SOURCE/tools/bench/kernels/saxpy.comp" "${saxpy[@]:1}" --print y

mkdir parts
echo '#define LAST (get_local_size(0) - 1)' >parts/last.h
cat >reverse.txt <<'END'
#include <last.h>
__kernel void reverse(__global int* x, __local int* tile) {
  tile[get_local_id(0)] = x[get_global_id(0)] * SCALE;
  barrier(CLK_LOCAL_MEM_FENCE);
  x[get_global_id(0)] = tile[LAST - get_local_id(0)];
}
END
reverse=(heddle run reverse.txt --language opencl --device opencl -I parts --groups 2 --block 3
         --arg x=iota:6 --print x)
expect 0 '^x = 20 10 0 50 40 30$' "${reverse[@]}" -D SCALE=10 --shared-memory 12
expect 2 "^heddle: --shared-memory: 'lots'" "${reverse[@]}" -D SCALE=10 --shared-memory lots
expect 1 "reverse.txt:3:.*SCALE" "${reverse[@]}" --shared-memory 12

# With no driver there is no device, and the other backends go on.
mkdir vendors
export OCL_ICD_VENDORS=$work/vendors
expect 2 'the backend has no devices' heddle run "${saxpy[@]}" --device opencl
expect 0 'cpu:0' heddle devices
