#version 450
#extension GL_EXT_debug_printf : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  debugPrintfEXT("invocation %u", gl_GlobalInvocationID.x);
  data[gl_GlobalInvocationID.x] = 1;
}
