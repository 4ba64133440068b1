#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint index; };
shared uint tile[4];

void main() {
  uint own[4] = {1, 2, 3, 4};
  for (uint i = 0; i < 4; ++i) tile[i] = i;
  tile[index] = own[index];
  own[index] = tile[index + 1];
  data[0] = own[index % 4] + tile[index % 4];
  data[1] = 1;
}
