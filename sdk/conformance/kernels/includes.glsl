#version 450
#include "outer.h"
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() { data[0] = OUTER * INNER; }
