#version 450
// One radix-2 pass of a Stockham FFT over 2 n complex numbers. It joins transforms of length
// `span`, a power of two that divides n.
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { vec2 source[]; };
layout(binding = 1) writeonly buffer Joined { vec2 joined[]; };
layout(push_constant) uniform Params { uint n; uint span; };

const float pi = 3.14159265;

vec2 complex_product(vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= n) return;
  uint k = i & (span - 1);
  float angle = -pi * float(k) / float(span);
  vec2 even = source[i];
  vec2 odd = complex_product(source[i + n], vec2(cos(angle), sin(angle)));
  uint j = 2 * (i - k) + k;
  joined[j] = even + odd;
  joined[j + span] = even - odd;
}
