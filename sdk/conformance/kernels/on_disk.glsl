#version 450
#include "/dev/null"
layout(local_size_x = 1) in;

void main() {}
