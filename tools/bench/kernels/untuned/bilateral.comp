#version 450
// Smooths an n x n colour image and keeps its edges: a neighbour counts for less the further off
// it is, in place and in colour.
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) readonly buffer Noisy { vec4 noisy[]; };
layout(binding = 1) writeonly buffer Smoothed { vec4 smoothed[]; };
layout(push_constant) uniform Params { int n; int radius; float by_place; float by_colour; };

vec4 fetch(ivec2 p) {
  p = clamp(p, ivec2(0), ivec2(n - 1));
  return noisy[p.y * n + p.x];
}

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(p, ivec2(n)))) return;
  vec4 centre = fetch(p);
  vec3 sum = vec3(0.0);
  float total = 0.0;
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      vec3 colour = fetch(p + ivec2(x, y)).rgb, change = colour - centre.rgb;
      float weight = exp(-by_place * float(x * x + y * y) - by_colour * dot(change, change));
      sum += weight * colour;
      total += weight;
    }
  }
  smoothed[p.y * n + p.x] = vec4(sum / total, centre.a);
}
