#version 450
// y = A * x, a row to a workgroup. A is in blocks of 32 four-bit weights that share a scale.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Weights { uvec4 weights[]; };
layout(binding = 1) readonly buffer Scales { float scales[]; };
layout(binding = 2) readonly buffer X { vec4 x[]; };
layout(binding = 3) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Params { uint blocks_per_row; };
shared float partial[64];

vec4 four_weights(uint bits) { return vec4((uvec4(bits) >> uvec4(0, 4, 8, 12)) & 15u) - 8.0; }

void main() {
  uint lane = gl_LocalInvocationID.x, row = gl_WorkGroupID.x;
  float sum = 0.0;
  for (uint b = lane; b < blocks_per_row; b += gl_WorkGroupSize.x) {
    uint block = row * blocks_per_row + b;
    uvec4 words = weights[block];
    float unscaled = 0.0;
    for (uint w = 0; w < 4; ++w) {
      unscaled += dot(four_weights(words[w]), x[8 * b + 2 * w]);
      unscaled += dot(four_weights(words[w] >> 16), x[8 * b + 2 * w + 1]);
    }
    sum = fma(scales[block], unscaled, sum);
  }
  partial[lane] = sum;
  barrier();
  for (uint stride = gl_WorkGroupSize.x / 2; stride > 0; stride /= 2) {
    if (lane < stride) partial[lane] += partial[lane + stride];
    barrier();
  }
  if (lane == 0) y[row] = partial[0];
}
