#version 450
// Draws the Julia set of z^2 + c, as red, green and blue from 0 to 255.
layout(local_size_x = 16, local_size_y = 16) in;
layout(constant_id = 0) const uint limit = 400u;
layout(binding = 0) writeonly buffer Pixels { vec3 pixels[]; };
layout(push_constant) uniform Params { uvec2 size; vec2 c; };

void main() {
  uvec2 p = gl_GlobalInvocationID.xy;
  if (any(greaterThanEqual(p, size))) return;

  vec2 z = (2.0 * vec2(p) - vec2(size)) / float(size.y);
  uint steps = 0u;
  for (; steps < limit && dot(z, z) < 256.0; ++steps) {
    z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
  }

  vec3 colour = vec3(0.0);
  if (steps < limit) {
    // How far the last step overshot smooths the bands between whole counts.
    float depth = sqrt(max(float(steps) + 3.0 - log2(log2(dot(z, z))), 0.0) / float(limit));
    colour = 0.5 - 0.5 * cos(depth * vec3(4.5, 6.0, 9.0));
  }
  pixels[p.y * size.x + p.x] = 255.0 * colour;
}
