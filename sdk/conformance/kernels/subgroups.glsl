#version 450
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint at = gl_LocalInvocationIndex * 5;
  data[at] = gl_SubgroupSize;
  data[at + 1] = subgroupAdd(1u);
  data[at + 2] = subgroupBallotBitCount(subgroupBallot(true));
  data[at + 3] = subgroupShuffle(gl_SubgroupInvocationID, gl_SubgroupSize - 1) + 1;
  data[at + 4] = subgroupAny(gl_SubgroupInvocationID == 0) ? gl_SubgroupSize : 0;
}
