#version 450
// Softmax of each row of an n x n matrix, a row to a workgroup: strided loops between two trees.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Logits { float logits[]; };
layout(binding = 1) writeonly buffer Shares { float shares[]; };
layout(push_constant) uniform Params { uint n; };
shared float partial[256];

void main() {
  uint lane = gl_LocalInvocationID.x, row = gl_WorkGroupID.x * n;

  float peak = -3.4e38;
  for (uint i = lane; i < n; i += 256) peak = max(peak, logits[row + i]);
  partial[lane] = peak;
  barrier();
  for (uint stride = 128; stride > 0; stride >>= 1) {
    if (lane < stride) partial[lane] = max(partial[lane], partial[lane + stride]);
    barrier();
  }
  peak = partial[0];
  barrier();

  float sum = 0.0;
  for (uint i = lane; i < n; i += 256) sum += exp(logits[row + i] - peak);
  partial[lane] = sum;
  barrier();
  for (uint stride = 128; stride > 0; stride >>= 1) {
    if (lane < stride) partial[lane] += partial[lane + stride];
    barrier();
  }

  float scale = 1.0 / partial[0];
  for (uint i = lane; i < n; i += 256) shares[row + i] = exp(logits[row + i] - peak) * scale;
}
