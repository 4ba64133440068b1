#version 450
// Turns colours into levels of grey.
#include <frame.glsl>

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool invert = false;
layout(binding = 0) readonly buffer Colours { vec4 colours[]; };
layout(binding = 1) writeonly buffer Grey { float grey[]; };
layout(binding = 2) uniform Tone {
  vec3 weights;
  float exposure;
} tone;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (!inside(at)) return;
  float level = min(dot(colours[index_of(at)].rgb, tone.weights) * tone.exposure, 1.0);
  grey[index_of(at)] = invert ? 1.0 - level : level;
}
