#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
// Each workgroup's part of a dot product, by a grid-stride loop, for subgroups of 4 or more.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) readonly buffer Y { float y[]; };
layout(binding = 2) writeonly buffer Sums { float sums[]; };
layout(push_constant) uniform Params { uint n; };
shared float totals[64];

void main() {
  uint stride = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  float sum = 0.0;
  for (uint i = gl_GlobalInvocationID.x; i < n; i += stride) sum += x[i] * y[i];
  sum = subgroupAdd(sum);
  if (subgroupElect()) totals[gl_SubgroupID] = sum;
  barrier();
  if (gl_SubgroupID == 0) {
    sum = 0.0;
    for (uint s = gl_SubgroupInvocationID; s < gl_NumSubgroups; s += gl_SubgroupSize) {
      sum += totals[s];
    }
    sum = subgroupAdd(sum);
    if (subgroupElect()) sums[gl_WorkGroupID.x] = sum;
  }
}
