__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void run(__global uint* data) {
  uint a = data[0], b = data[1];
  data[2] = a / b;
  data[3] = a % b;
  data[4] = (int)(a) / (int)(b);
  data[5] = (int)(a) % (int)(b);
  data[6] = (a << b) ^ (a >> b);
  data[7] = (int)(as_float(a));
  data[8] = (uint)(as_float(b));
  data[9] = 1;
}
