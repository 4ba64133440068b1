#version 450
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float data[]; };

void main() { atomicAdd(data[0], data[1]); }
