__kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void run(__global uint* data, __local uint* tile) {
  uint i = get_global_id(0);
  tile[i % 8] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = tile[7 - i % 8];
}
