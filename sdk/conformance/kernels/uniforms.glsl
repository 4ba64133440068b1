#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) uniform First { uvec4 first; };
layout(binding = 2) uniform Second { uvec4 second; };
layout(push_constant) uniform Push { uint factor; };

void main() {
  for (uint i = 0; i < 4; ++i) data[i] = first[i] * factor + second[i];
}
