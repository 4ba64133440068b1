#version 450
// Counts levels of 0 to 1. With NO_BARRIER it has a race, for checked mode to find.
layout(local_size_x = 64) in;
layout(constant_id = 3) const uint bins = 8;
layout(binding = 0) readonly buffer Levels { float levels[]; };
layout(binding = 1) buffer Counts { uint counts[]; };
shared uint partial[bins];

void main() {
  uint id = gl_LocalInvocationID.x;
  if (id < bins) partial[id] = 0;
  barrier();
  if (gl_GlobalInvocationID.x < levels.length()) {
    atomicAdd(partial[min(uint(levels[gl_GlobalInvocationID.x] * bins), bins - 1)], 1);
  }
#ifndef NO_BARRIER
  barrier();
#endif
  if (id < bins) atomicAdd(counts[id], partial[id]);
}
