#version 450
// Sorts each run of 512 keys with a network in shared memory: a barrier inside two loops.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) writeonly buffer Sorted { uint sorted[]; };
layout(push_constant) uniform Params { uint n; };
shared uint tile[512];

void main() {
  uint lane = gl_LocalInvocationID.x, i = gl_WorkGroupID.x * 512 + lane;
  tile[lane] = i < n ? keys[i] : 0xffffffffu;
  tile[lane + 256] = i + 256 < n ? keys[i + 256] : 0xffffffffu;
  barrier();
  for (uint size = 2; size <= 512; size <<= 1) {
    for (uint stride = size >> 1; stride > 0; stride >>= 1) {
      uint left = 2 * lane - (lane & (stride - 1)), right = left + stride;
      bool rising = (left & size) == 0;
      uint a = tile[left], b = tile[right];
      if ((a > b) == rising) {
        tile[left] = b;
        tile[right] = a;
      }
      barrier();
    }
  }
  if (i < n) sorted[i] = tile[lane];
  if (i + 256 < n) sorted[i + 256] = tile[lane + 256];
}
