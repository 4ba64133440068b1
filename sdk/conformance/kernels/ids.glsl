#version 450
layout(local_size_x = 2, local_size_y = 2, local_size_z = 2) in;
layout(binding = 0) buffer Ids { uint ids[]; };
layout(push_constant) uniform Push { uint first; uint count; };

void main() {
  uvec3 grid = gl_NumWorkGroups, id = gl_WorkGroupID;
  uint group = (id.z * grid.y + id.y) * grid.x + id.x - first;
  if (group >= count) return;
  for (uint axis = 0; axis < 3; ++axis) {
    uint at = ((group * 8 + gl_LocalInvocationIndex) * 3 + axis) * 4;
    ids[at] = id[axis];
    ids[at + 1] = gl_LocalInvocationID[axis];
    ids[at + 2] = gl_GlobalInvocationID[axis];
    ids[at + 3] = grid[axis];
  }
}
