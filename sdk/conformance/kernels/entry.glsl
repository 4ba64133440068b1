#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() { data[0] = 1; }
void second() { data[0] = 42; }
