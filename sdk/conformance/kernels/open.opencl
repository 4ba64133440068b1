__kernel void run(__global uint* data) { atomic_inc(data); }
