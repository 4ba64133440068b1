#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(constant_id = 7) const uint first = 5;
layout(constant_id = 8) const uint second = 6;

void main() {
  data[0] = first;
  data[1] = second;
}
