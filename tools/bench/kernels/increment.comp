#version 450
// Next to no work, so that a launch's time is its overhead. Each launch depends on the one before.
layout(local_size_x = 64) in;
layout(binding = 0) buffer Counts { uint counts[]; };

void main() { counts[gl_GlobalInvocationID.x] += 1; }
