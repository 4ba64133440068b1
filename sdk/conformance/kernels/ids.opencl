__kernel __attribute__((reqd_work_group_size(2, 2, 2)))
void run(__global uint* ids, uint first, uint count) {
  uint row = get_group_id(2) * get_num_groups(1) + get_group_id(1);
  uint group = row * get_num_groups(0) + get_group_id(0) - first;
  if (group >= count) return;
  uint index = (get_local_id(2) * 2 + get_local_id(1)) * 2 + get_local_id(0);
  for (uint axis = 0; axis < 3; ++axis) {
    uint at = ((group * 8 + index) * 3 + axis) * 4;
    ids[at] = get_group_id(axis);
    ids[at + 1] = get_local_id(axis);
    ids[at + 2] = get_global_id(axis);
    ids[at + 3] = get_num_groups(axis);
  }
}
