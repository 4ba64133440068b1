#version 450
// Layer normalisation, a row of `width` vectors to a workgroup, for subgroups of 4 or more.
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Activations { vec4 activations[]; };
layout(binding = 1) readonly buffer Gain { vec4 gain[]; };
layout(binding = 2) readonly buffer Bias { vec4 bias[]; };
layout(binding = 3) writeonly buffer Normalised { vec4 normalised[]; };
layout(push_constant) uniform Params { uint width; float epsilon; };
shared float partial[32];

float row_mean(vec4 part) {
  float sum = subgroupAdd(part.x + part.y + part.z + part.w);
  if (subgroupElect()) partial[gl_SubgroupID] = sum;
  barrier();
  float total = 0.0;
  for (uint i = 0; i < gl_NumSubgroups; ++i) total += partial[i];
  barrier();
  return total / float(4 * width);
}

void main() {
  uint lane = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * width;
  vec4 sum = vec4(0.0);
  for (uint i = lane; i < width; i += gl_WorkGroupSize.x) sum += activations[row + i];
  float mean = row_mean(sum);

  vec4 squares = vec4(0.0);
  for (uint i = lane; i < width; i += gl_WorkGroupSize.x) {
    vec4 offset = activations[row + i] - mean;
    squares += offset * offset;
  }
  float scale = inversesqrt(row_mean(squares) + epsilon);

  for (uint i = lane; i < width; i += gl_WorkGroupSize.x) {
    normalised[row + i] = (activations[row + i] - mean) * scale * gain[i] + bias[i];
  }
}
