#version 450
// Causal attention over n tokens with a running softmax: a query to an invocation, a head to a row
// of workgroups, and the keys and values in shared tiles.
const uint tile = 64, width = 8;
layout(local_size_x = tile) in;
layout(binding = 0) readonly buffer Queries { vec4 queries[]; };
layout(binding = 1) readonly buffer Keys { vec4 keys[]; };
layout(binding = 2) readonly buffer Values { vec4 values[]; };
layout(binding = 3) writeonly buffer Attended { vec4 attended[]; };
layout(push_constant) uniform Params { uint n; float scale; };
shared vec4 key_tile[tile * width];
shared vec4 value_tile[tile * width];

void main() {
  uint token = gl_GlobalInvocationID.x, head = gl_WorkGroupID.y * n;
  vec4 query[width], sum[width];
  for (uint d = 0; d < width; ++d) {
    query[d] = token < n ? scale * queries[(head + token) * width + d] : vec4(0.0);
    sum[d] = vec4(0.0);
  }

  float peak = -1e30, total = 0.0;
  for (uint first = 0; first <= gl_WorkGroupID.x * tile; first += tile) {
    uint count = min(tile, n - first);
    for (uint i = gl_LocalInvocationID.x; i < count * width; i += tile) {
      key_tile[i] = keys[(head + first) * width + i];
      value_tile[i] = values[(head + first) * width + i];
    }
    barrier();
    for (uint j = 0; j < count && first + j <= token; ++j) {
      float score = 0.0;
      for (uint d = 0; d < width; ++d) score += dot(query[d], key_tile[j * width + d]);
      float new_peak = max(peak, score);
      float shrink = exp(peak - new_peak), weight = exp(score - new_peak);
      for (uint d = 0; d < width; ++d) {
        sum[d] = sum[d] * shrink + weight * value_tile[j * width + d];
      }
      total = total * shrink + weight;
      peak = new_peak;
    }
    barrier();
  }

  if (token >= n) return;
  for (uint d = 0; d < width; ++d) attended[(head + token) * width + d] = sum[d] / total;
}
