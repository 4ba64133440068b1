#version 450
// Leaves a buffer of any type T as it is, to show what the command reads and writes.
#extension GL_EXT_shader_explicit_arithmetic_types : require
struct Particle { vec3 position; uint id; float mass; };
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { T data[]; };

void main() { data[0] = data[0]; }
