#version 450
// A box blur that reaches RADIUS pixels each way.
#include "frame.glsl"

layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (!inside(at)) return;
  float total = 0;
  for (int y = -RADIUS; y <= RADIUS; ++y) {
    for (int x = -RADIUS; x <= RADIUS; ++x) total += source[index_of(at + ivec2(x, y))];
  }
  target[index_of(at)] = total / ((2 * RADIUS + 1) * (2 * RADIUS + 1));
}
