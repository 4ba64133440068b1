#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  if (gl_GlobalInvocationID != uvec3(5, 1, 0)) return;
  for (uint i = 10; i < 13; ++i) {
    data[i] = 1;
  }
}
