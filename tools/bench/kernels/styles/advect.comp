#version 450
// Carries dye along a fluid's velocity on an n x n grid, by tracing back and interpolating.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Velocity { vec2 velocity[]; };
layout(binding = 1) readonly buffer Dye { float dye[]; };
layout(binding = 2) writeonly buffer Carried { float carried[]; };
layout(push_constant) uniform Params { int n; float dt; float fade; };

int index_of(ivec2 cell) {
  cell = clamp(cell, 0, n - 1);
  return cell.y * n + cell.x;
}

float dye_at(vec2 place) {
  vec2 corner = floor(place), f = place - corner;
  ivec2 cell = ivec2(corner);
  float top = mix(dye[index_of(cell)], dye[index_of(cell + ivec2(1, 0))], f.x);
  float bottom = mix(dye[index_of(cell + ivec2(0, 1))], dye[index_of(cell + ivec2(1, 1))], f.x);
  return mix(top, bottom, f.y);
}

void main() {
  ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
  if (cell.x >= n || cell.y >= n) return;
  int i = cell.y * n + cell.x;
  carried[i] = fade * dye_at(vec2(cell) - dt * velocity[i]);
}
