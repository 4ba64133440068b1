#version 450
// Filters an n x n image that is padded with zeros. The loops' lengths are known only at launch.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) readonly buffer Weights { float weights[]; };
layout(binding = 2) writeonly buffer Filtered { float filtered[]; };
layout(push_constant) uniform Params { int n; int radius; };

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (p.x >= n || p.y >= n) return;
  int width = 2 * radius + 1;
  float sum = 0.0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      ivec2 q = p + ivec2(dx, dy);
      if (q.x >= 0 && q.x < n && q.y >= 0 && q.y < n) {
        sum += weights[(dy + radius) * width + dx + radius] * source[q.y * n + q.x];
      }
    }
  }
  filtered[p.y * n + p.x] = sum;
}
