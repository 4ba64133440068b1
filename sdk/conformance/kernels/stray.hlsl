[[vk::binding(0)]] RWStructuredBuffer<uint> data;
[[vk::binding(1)]] RWStructuredBuffer<uint> other;
[[vk::push_constant]] cbuffer Push { uint index; };

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  other[0] = data[index];
  data[index] = 99;
}
