#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint a = data[0], b = data[1];
  data[2] = a / b;
  data[3] = a % b;
  data[4] = int(a) / int(b);
  data[5] = int(a) % int(b);
  data[6] = (a << b) ^ (a >> b);
  data[7] = int(uintBitsToFloat(a));
  data[8] = uint(uintBitsToFloat(b));
  data[9] = 1;
}
