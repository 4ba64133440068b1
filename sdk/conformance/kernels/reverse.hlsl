[[vk::binding(0)]] RWStructuredBuffer<uint> data;
groupshared uint tile[8];

[numthreads(8, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint i = id.x;
  tile[i % 8] = data[i];
  GroupMemoryBarrierWithGroupSync();
  data[i] = tile[7 - i % 8];
}
