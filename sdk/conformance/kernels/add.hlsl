[[vk::binding(0)]] StructuredBuffer<uint> source;
[[vk::binding(1)]] RWStructuredBuffer<uint> target;
[[vk::push_constant]] cbuffer Push { uint count; uint amount; };

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  if (id.x < count) target[id.x] = source[id.x] + amount;
}
