__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void run(__global uint* data, __global uint* other) { other[0] = 7; }
