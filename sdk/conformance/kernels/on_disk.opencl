#include "/dev/null"
__kernel void run(void) {}
