#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Single { uint single[]; };
layout(binding = 0) buffer Pairs { uvec2 pairs[]; };

void main() { single[0] = pairs[1].x + pairs[1].y; }
