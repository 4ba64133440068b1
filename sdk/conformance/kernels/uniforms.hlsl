[[vk::binding(0)]] RWStructuredBuffer<uint> data;
[[vk::binding(1)]] cbuffer First { uint4 first; };
[[vk::binding(2)]] cbuffer Second { uint4 second; };
[[vk::push_constant]] cbuffer Push { uint factor; };

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  for (uint i = 0; i < 4; ++i) data[i] = first[i] * factor + second[i];
}
