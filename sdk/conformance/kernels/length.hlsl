[[vk::binding(0)]] RWStructuredBuffer<uint> data;
[[vk::binding(1)]] RWStructuredBuffer<uint> other;

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint count, stride;
  data.GetDimensions(count, stride);
  other[0] = count;
}
