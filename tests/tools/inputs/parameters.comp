#version 450
// One parameter of each kind, all copied to `result`.
layout(local_size_x = 1) in;
layout(constant_id = 3) const float gain = 0.5;
layout(constant_id = 4) const bool negate = false;
layout(set = 1, binding = 2) writeonly buffer Result { float result[]; } sink;
layout(binding = 0, row_major) uniform Scene { mat2 turn; float weights[2]; } scene;
layout(binding = 1) readonly buffer Spare { int spare[]; };
layout(push_constant) uniform Params { ivec3 shift; };

void main() {
  sink.result[0] = negate ? -gain : gain;
  sink.result[1] = scene.turn[0][1];
  sink.result[2] = scene.weights[1];
  sink.result[3] = float(shift.z);
}
