#version 450
layout(local_size_x = 1) in;
layout(constant_id = 3) const int room = 2;
layout(constant_id = 4) const int offset = -1;
struct Item { vec3 place; uint tag; };
layout(set = 1, binding = 0) buffer Items { uint count; Item items[]; } list;
layout(set = 1, binding = 0) buffer Raw { uint raw[]; };
layout(binding = 4) buffer Pair { float value; } pair[2];
layout(binding = 2) uniform Shape { layout(row_major) mat2x3 turn; float weights[room]; };
layout(binding = 1) buffer Idle { int idle; };
layout(push_constant) uniform Push { uint index; vec2 scale; };

void main() {
  list.items[index].place = turn * scale * weights[1];
  pair[0].value = raw[index] + offset;
  pair[1].value = list.count;
}
