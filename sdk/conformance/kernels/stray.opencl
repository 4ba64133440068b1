__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void run(__global uint* data, __global uint* other, uint index) {
  other[0] = data[index];
  data[index] = 99;
}
