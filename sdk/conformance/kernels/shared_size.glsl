#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
shared uint tile[WORDS];

void main() {
  tile[data[0]] = 1;
  barrier();
  data[0] = tile[data[1]];
}
