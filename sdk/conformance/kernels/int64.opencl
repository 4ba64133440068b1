__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void run(__global ulong* data) { data[0] = data[0] * data[1]; }
