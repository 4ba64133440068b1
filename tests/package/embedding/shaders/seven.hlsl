RWStructuredBuffer<int> result : register(u0);
[numthreads(1, 1, 1)] void seven() { result[0] = 7; }
