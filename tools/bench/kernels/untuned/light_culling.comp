#version 450
// For each tile of an n x n image of depths, a mask of the point lights that reach the box around
// it in view space. `slope` is a tile's width at a depth of 1, and a light's w is its radius.
const uint mask_words = 32;
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Depths { float depths[]; };
layout(binding = 1) readonly buffer Lights { vec4 lights[]; };
layout(binding = 2) writeonly buffer Masks { uint masks[]; };
layout(push_constant) uniform Params { uint n; uint light_count; float slope; };
shared uint nearest;
shared uint furthest;
shared uint mask[mask_words];

void main() {
  uint lane = gl_LocalInvocationIndex;
  if (lane == 0) {
    nearest = 0xffffffffu;
    furthest = 0;
  }
  if (lane < mask_words) mask[lane] = 0;
  barrier();

  uvec2 p = gl_GlobalInvocationID.xy;
  if (p.x < n && p.y < n) {
    // Positive floats are in the same order as their bits.
    uint depth = floatBitsToUint(depths[p.y * n + p.x]);
    atomicMin(nearest, depth);
    atomicMax(furthest, depth);
  }
  barrier();

  float front = uintBitsToFloat(nearest), back = uintBitsToFloat(furthest);
  vec2 from = (vec2(gl_WorkGroupID.xy) - 0.5 * vec2(gl_NumWorkGroups.xy)) * slope;
  vec2 to = from + slope;
  vec3 low = vec3(min(from * front, from * back), front);
  vec3 high = vec3(max(to * front, to * back), back);
  for (uint i = lane; i < light_count; i += gl_WorkGroupSize.x * gl_WorkGroupSize.y) {
    vec4 light = lights[i];
    vec3 gap = light.xyz - clamp(light.xyz, low, high);
    if (dot(gap, gap) <= light.w * light.w) atomicOr(mask[i / 32], 1u << (i % 32));
  }
  barrier();

  uint tile = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  if (lane < mask_words) masks[tile * mask_words + lane] = mask[lane];
}
