#version 450
// One generation of Conway's Life on an n x n torus, from a shared tile with a halo.
const uint side = 16, padded = side + 2;
layout(local_size_x = side, local_size_y = side) in;
layout(binding = 0) readonly buffer Cells { uint cells[]; };
layout(binding = 1) writeonly buffer Next { uint next[]; };
layout(push_constant) uniform Params { uint n; };
shared uint tile[padded][padded];

void main() {
  for (uint i = gl_LocalInvocationIndex; i < padded * padded; i += side * side) {
    uvec2 slot = uvec2(i % padded, i / padded);
    uvec2 cell = (gl_WorkGroupID.xy * side + slot + n - 1) % n;
    tile[slot.y][slot.x] = cells[cell.y * n + cell.x];
  }
  barrier();

  uvec2 p = gl_GlobalInvocationID.xy;
  if (p.x >= n || p.y >= n) return;
  ivec2 centre = ivec2(gl_LocalInvocationID.xy) + 1;
  uint neighbours = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      if (dx == 0 && dy == 0) continue;
      neighbours += tile[centre.y + dy][centre.x + dx];
    }
  }
  bool alive = tile[centre.y][centre.x] == 1;
  next[p.y * n + p.x] = neighbours == 3 || (alive && neighbours == 2) ? 1 : 0;
}
