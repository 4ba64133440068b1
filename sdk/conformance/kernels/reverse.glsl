#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint tile[8];

void main() {
  uint i = gl_GlobalInvocationID.x;
  tile[i % 8] = data[i];
  barrier();
  data[i] = tile[7 - i % 8];
}
