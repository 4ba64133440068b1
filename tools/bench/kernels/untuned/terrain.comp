#version 450
// An n x n map of heights, from octaves of gradient noise.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Heights { float heights[]; };
layout(push_constant) uniform Params { uint n; int octaves; float frequency; uint seed; };

vec2 gradient(ivec2 corner) {
  uint h = (uint(corner.x) * 0x9e3779b1u) ^ (uint(corner.y) * 0x85ebca77u) ^ seed;
  h = (h ^ (h >> 15)) * 0xc2b2ae3du;
  h ^= h >> 13;
  return vec2(h & 0xffffu, h >> 16) / 32768.0 - 1.0;
}

float gradient_noise(vec2 p) {
  ivec2 cell = ivec2(floor(p));
  vec2 f = fract(p);
  vec2 blend = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
  float a = dot(gradient(cell), f);
  float b = dot(gradient(cell + ivec2(1, 0)), f - vec2(1.0, 0.0));
  float c = dot(gradient(cell + ivec2(0, 1)), f - vec2(0.0, 1.0));
  float d = dot(gradient(cell + ivec2(1, 1)), f - vec2(1.0, 1.0));
  return mix(mix(a, b, blend.x), mix(c, d, blend.x), blend.y);
}

void main() {
  uvec2 id = gl_GlobalInvocationID.xy;
  if (id.x >= n || id.y >= n) return;
  vec2 p = (vec2(id) + 0.5) * frequency;
  float height = 0.5, amplitude = 0.5;
  for (int i = 0; i < octaves; ++i) {
    height += amplitude * gradient_noise(p);
    p *= 2.0;
    amplitude *= 0.5;
  }
  heights[id.y * n + id.x] = height;
}
