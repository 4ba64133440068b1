#version 450
// One D2Q9 step of a fluid on an n x n torus with obstacles. Each direction has its own plane.
layout(local_size_x = 32, local_size_y = 4) in;
layout(binding = 0) readonly buffer Before { float before[]; };
layout(binding = 1) readonly buffer Solid { uint solid[]; };
layout(binding = 2) writeonly buffer After { float after[]; };
layout(push_constant) uniform Params { int n; float omega; };

const ivec2 directions[9] = ivec2[](
    ivec2(0, 0), ivec2(1, 0), ivec2(0, 1), ivec2(-1, 0), ivec2(0, -1),
    ivec2(1, 1), ivec2(-1, 1), ivec2(-1, -1), ivec2(1, -1));
const int opposite[9] = int[](0, 3, 4, 1, 2, 7, 8, 5, 6);
const float weights[9] = float[](
    4.0 / 9.0, 1.0 / 9.0, 1.0 / 9.0, 1.0 / 9.0, 1.0 / 9.0,
    1.0 / 36.0, 1.0 / 36.0, 1.0 / 36.0, 1.0 / 36.0);

int index_of(ivec2 cell, int direction) { return (direction * n + cell.y) * n + cell.x; }

void main() {
  ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
  if (cell.x >= n || cell.y >= n) return;

  float f[9];
  for (int i = 0; i < 9; ++i) f[i] = before[index_of((cell - directions[i] + n) % n, i)];

  if (solid[index_of(cell, 0)] != 0) {
    for (int i = 0; i < 9; ++i) after[index_of(cell, i)] = f[opposite[i]];
    return;
  }

  float density = 0.0;
  vec2 velocity = vec2(0.0);
  for (int i = 0; i < 9; ++i) {
    density += f[i];
    velocity += f[i] * vec2(directions[i]);
  }
  velocity /= density;
  for (int i = 0; i < 9; ++i) {
    float along = dot(vec2(directions[i]), velocity);
    float settled = weights[i] * density *
                    (1.0 + 3.0 * along + 4.5 * along * along - 1.5 * dot(velocity, velocity));
    after[index_of(cell, i)] = f[i] + omega * (settled - f[i]);
  }
}
