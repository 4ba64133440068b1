#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
__kernel __attribute__((reqd_work_group_size(4, 1, 1)))
void run(__global ulong* data) { atom_add(data, data[1]); }
