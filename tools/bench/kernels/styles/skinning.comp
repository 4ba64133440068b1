#version 450
// Poses a mesh: each vertex follows a blend of four bones' matrices.
layout(local_size_x = 64) in;

struct Vertex {
  vec4 position;
  vec4 normal;
};

layout(binding = 0) readonly buffer Rest { Vertex rest[]; };
layout(binding = 1) readonly buffer Joints { uvec4 joints[]; };
layout(binding = 2) readonly buffer Weights { vec4 weights[]; };
layout(binding = 3) readonly buffer Bones { mat4 bones[]; };
layout(binding = 4) writeonly buffer Posed { Vertex posed[]; };
layout(push_constant) uniform Params { uint n; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= n) return;
  uvec4 joint = joints[i];
  vec4 weight = weights[i];
  mat4 skin = weight.x * bones[joint.x] + weight.y * bones[joint.y] +
              weight.z * bones[joint.z] + weight.w * bones[joint.w];
  posed[i].position = skin * vec4(rest[i].position.xyz, 1.0);
  posed[i].normal = vec4(normalize(mat3(skin) * rest[i].normal.xyz), 0.0);
}
