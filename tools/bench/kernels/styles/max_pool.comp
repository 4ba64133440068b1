#version 450
// Max pooling of square planes, with one invocation for each element of the flattened result.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Planes { float planes[]; };
layout(binding = 1) writeonly buffer Pooled { float pooled[]; };
layout(push_constant) uniform Params {
  int count;
  int in_side;
  int out_side;
  int window;
  int stride;
  int padding;
};

void main() {
  int i = int(gl_GlobalInvocationID.x);
  if (i >= count) return;
  int plane = i / (out_side * out_side);
  ivec2 corner = ivec2(i % out_side, i / out_side % out_side) * stride - padding;
  ivec2 first = max(corner, 0), end = min(corner + window, in_side);
  float best = -3.4e38;
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x) {
      best = max(best, planes[(plane * in_side + y) * in_side + x]);
    }
  }
  pooled[i] = best;
}
