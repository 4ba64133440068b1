#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint64_t data[]; };

void main() { atomicAdd(data[0], data[1]); }
