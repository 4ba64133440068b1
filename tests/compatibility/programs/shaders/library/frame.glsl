#pragma once

layout(push_constant) uniform Frame { ivec2 size; } frame;

bool inside(ivec2 at) { return all(lessThan(at, frame.size)); }

// Beyond an edge, the nearest pixel.
int index_of(ivec2 at) {
  ivec2 nearest = clamp(at, ivec2(0), frame.size - 1);
  return nearest.y * frame.size.x + nearest.x;
}
