__kernel __attribute__((reqd_work_group_size(4, 1, 1)))
void run(__global const uint* source, __global uint* target, uint count, uint amount) {
  uint i = get_global_id(0);
  if (i < count) target[i] = source[i] + amount;
}
