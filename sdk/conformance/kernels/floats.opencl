#pragma OPENCL FP_CONTRACT OFF
__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void run(__global float* data) {
  uint at = get_group_id(0) * 10;
  float a = data[at], b = data[at + 1], c = data[at + 2];
  float unfused = a * b + c;
  data[at + 3] = unfused;
  data[at + 4] = a / b;
  data[at + 5] = sqrt(a);
  data[at + 6] = exp(b);
  data[at + 7] = log(a);
  data[at + 8] = sin(b);
  data[at + 9] = tanh(c);
}
