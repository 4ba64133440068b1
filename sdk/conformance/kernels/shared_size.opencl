__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void run(__global uint* data) {
  __local uint tile[WORDS];
  tile[data[0]] = 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  data[0] = tile[data[1]];
}
