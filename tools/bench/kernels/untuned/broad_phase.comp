#version 450
// Counts the other boxes that each box touches, by walking a bounding volume hierarchy.
layout(local_size_x = 64) in;

struct Box {
  vec3 low;
  vec3 high;
};

// A leaf holds `count` boxes from `first`. Any other node has two children there, and no count.
struct Node {
  vec3 low;
  uint first;
  vec3 high;
  uint count;
};

layout(binding = 0) readonly buffer Boxes { Box boxes[]; };
layout(binding = 1) readonly buffer Nodes { Node nodes[]; };
layout(binding = 2) writeonly buffer Contacts { uint contacts[]; };
layout(push_constant) uniform Params { uint n; };

bool touches(Box box, vec3 low, vec3 high) {
  return all(lessThanEqual(box.low, high)) && all(lessThanEqual(low, box.high));
}

void main() {
  uint id = gl_GlobalInvocationID.x;
  if (id >= n) return;
  Box box = boxes[id];
  uint stack[32];
  int top = 0;
  stack[top++] = 0;
  uint found = 0;
  while (top > 0) {
    Node node = nodes[stack[--top]];
    if (!touches(box, node.low, node.high)) continue;
    if (node.count == 0) {
      stack[top++] = node.first + 1;
      stack[top++] = node.first;
    } else {
      for (uint i = node.first; i < node.first + node.count; ++i) {
        if (i != id && touches(box, boxes[i].low, boxes[i].high)) ++found;
      }
    }
  }
  contacts[id] = found;
}
