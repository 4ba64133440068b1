#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float data[]; };

void main() {
  uint at = gl_WorkGroupID.x * 10;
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
