#include "/dev/null"

[numthreads(1, 1, 1)]
void main() {}
