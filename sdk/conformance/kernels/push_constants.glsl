#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };
layout(push_constant) uniform Push { uint words[WORDS]; };

void main() { data[0] = words[WORDS - 1]; }
