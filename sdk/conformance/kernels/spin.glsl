#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint rounds; };

void main() {
  uint x = data[gl_WorkGroupID.x];
  for (uint i = 0; i < rounds; ++i) x = (x ^ (x >> 13)) * 1664525u + 1013904223u;
  data[gl_WorkGroupID.x] = x;
}
