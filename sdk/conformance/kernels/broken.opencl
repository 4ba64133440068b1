__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void run(__global uint* data) {
  data[0] = 1;
  data[1] = 2;
  data[2] = undeclared;
}
