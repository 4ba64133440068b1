#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() { data[0] = gl_LocalInvocationIndex; }
