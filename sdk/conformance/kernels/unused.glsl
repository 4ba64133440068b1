#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) buffer Other { uint other[]; };

void main() { other[0] = 7; }
