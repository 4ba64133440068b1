[[vk::binding(0)]] RWStructuredBuffer<uint> data;
[[vk::push_constant]] cbuffer Push { uint rounds; };

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint x = data[id.x];
  for (uint i = 0; i < rounds; ++i) x = (x ^ (x >> 13)) * 1664525u + 1013904223u;
  data[id.x] = x;
}
