[[vk::binding(0)]] RWStructuredBuffer<float> data;

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  uint at = id.x * 10;
  float a = data[at], b = data[at + 1], c = data[at + 2];
  precise float unfused = a * b + c;
  data[at + 3] = unfused;
  data[at + 4] = a / b;
  data[at + 5] = sqrt(a);
  data[at + 6] = exp(b);
  data[at + 7] = log(a);
  data[at + 8] = sin(b);
  data[at + 9] = tanh(c);
}
