#version 450
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) writeonly buffer Target { uint target[]; };
layout(push_constant) uniform Push { uint count; uint amount; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < count) target[i] = source[i] + amount;
}
