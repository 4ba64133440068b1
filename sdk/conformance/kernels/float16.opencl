#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void run(__global half* data) { data[0] = data[0] * data[1]; }
