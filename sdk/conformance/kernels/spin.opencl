__kernel __attribute__((reqd_work_group_size(1, 1, 1)))
void run(__global uint* data, uint rounds) {
  uint x = data[get_group_id(0)];
  for (uint i = 0; i < rounds; ++i) x = (x ^ (x >> 13)) * 1664525u + 1013904223u;
  data[get_group_id(0)] = x;
}
