#version 450
// JPEG's cosine transform of each 8 x 8 block of an n x n plane, whose edges are repeated to fill
// the last blocks. The results are stored block by block.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Samples { float samples[]; };
layout(binding = 1) readonly buffer Basis { float basis[8][8]; };
layout(binding = 2) writeonly buffer Coefficients { float coefficients[]; };
layout(push_constant) uniform Params { uint n; };
shared float block[8][8];
shared float rows[8][8];

void main() {
  uint x = gl_LocalInvocationID.x, y = gl_LocalInvocationID.y;
  uvec2 p = min(gl_GlobalInvocationID.xy, n - 1);
  block[y][x] = samples[p.y * n + p.x] - 128.0;
  barrier();

  float sum = 0.0;
  for (int k = 0; k < 8; ++k) sum += basis[x][k] * block[y][k];
  rows[y][x] = sum;
  barrier();

  sum = 0.0;
  for (int k = 0; k < 8; ++k) sum += basis[y][k] * rows[k][x];
  uint index = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  coefficients[64 * index + gl_LocalInvocationIndex] = sum;
}
