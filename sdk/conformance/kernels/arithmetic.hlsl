[[vk::binding(0)]] RWStructuredBuffer<uint> data;

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint a = data[0], b = data[1];
  data[2] = a / b;
  data[3] = a % b;
  data[4] = int(a) / int(b);
  data[5] = int(a) % int(b);
  data[6] = (a << b) ^ (a >> b);
  data[7] = int(asfloat(a));
  data[8] = uint(asfloat(b));
  data[9] = 1;
}
