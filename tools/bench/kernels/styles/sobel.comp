#version 450
// Grey edge strength of an n x n RGBA8 image: small workgroups, packed pixels and clamped edges.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) readonly buffer Image { uint image[]; };
layout(binding = 1) writeonly buffer Edges { uint edges[]; };
layout(push_constant) uniform Params { int n; };

float luma(ivec2 p) {
  p = clamp(p, 0, n - 1);
  return dot(unpackUnorm4x8(image[p.y * n + p.x]).rgb, vec3(0.299, 0.587, 0.114));
}

void main() {
  ivec2 p = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(p, ivec2(n)))) return;
  float nw = luma(p + ivec2(-1, -1)), north = luma(p + ivec2(0, -1)), ne = luma(p + ivec2(1, -1));
  float west = luma(p + ivec2(-1, 0)), east = luma(p + ivec2(1, 0));
  float sw = luma(p + ivec2(-1, 1)), south = luma(p + ivec2(0, 1)), se = luma(p + ivec2(1, 1));
  vec2 gradient = vec2((ne + 2.0 * east + se) - (nw + 2.0 * west + sw),
                       (sw + 2.0 * south + se) - (nw + 2.0 * north + ne));
  edges[p.y * n + p.x] = packUnorm4x8(vec4(vec3(0.25 * length(gradient)), 1.0));
}
