__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void run(__global uint* data) { data[0] = 1; }

__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void second(__global uint* data) { data[0] = 42; }
