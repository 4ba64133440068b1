#version 450
// Turns an n x n image of linear light into sRGB bytes, through a filmic curve.
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Light { vec4 light[]; };
layout(binding = 1) writeonly buffer Display { uint display[]; };
layout(push_constant) uniform Params { uint n; float exposure; };

vec3 filmic(vec3 x) {
  return clamp(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 0.0, 1.0);
}

vec3 to_srgb(vec3 linear) {
  vec3 curve = 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055;
  return mix(curve, 12.92 * linear, lessThanEqual(linear, vec3(0.0031308)));
}

void main() {
  uvec2 p = gl_GlobalInvocationID.xy;
  if (p.x >= n || p.y >= n) return;
  uint i = p.y * n + p.x;
  display[i] = packUnorm4x8(vec4(to_srgb(filmic(exposure * light[i].rgb)), 1.0));
}
