#version 450
#extension GL_GOOGLE_include_directive : require
#include "parts/weights.glsl"
// The check at build time takes neither branch.
#if RADIUS > 1
#include "parts/wide.glsl"
#elif RADIUS < 0
#include "absent.glsl"
#else
const int extra = 0;
#endif
layout(binding = 0) buffer Out { int result; };
void main() { result = weight() + extra; }
