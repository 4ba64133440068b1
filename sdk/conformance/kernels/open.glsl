#version 450
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() { atomicAdd(data[0], 1); }
