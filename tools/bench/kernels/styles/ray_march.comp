#version 450
// The n x n depth image of a signed-distance scene: helper functions, and rays that stop early.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Depth { float depth[]; };
layout(push_constant) uniform Params { uint n; uint limit; float contact; float horizon; };

float sphere(vec3 p, float radius) { return length(p) - radius; }

float cube(vec3 p, float half_side) {
  vec3 q = abs(p) - half_side;
  return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0);
}

float torus(vec3 p, float major, float minor) {
  return length(vec2(length(p.xz) - major, p.y)) - minor;
}

float smooth_min(float a, float b, float reach) {
  float overlap = max(reach - abs(a - b), 0.0);
  return min(a, b) - overlap * overlap * (0.25 / reach);
}

float scene(vec3 p) {
  float ball = sphere(p - vec3(-0.5, 1.25, 0.0), 0.75);
  float block = cube(p - vec3(0.5, 0.5, 0.0), 0.5);
  float ring = torus(p - vec3(0.0, 0.25, 0.0), 1.75, 0.25);
  return min(smooth_min(ball, block, 0.25), min(ring, p.y));
}

float march(vec3 eye, vec3 direction) {
  float t = 0.0;
  for (uint i = 0; i < limit && t < horizon; ++i) {
    float clearance = scene(eye + t * direction);
    if (clearance < contact) break;
    t += clearance;
  }
  return min(t, horizon);
}

void main() {
  uvec2 pixel = gl_GlobalInvocationID.xy;
  if (pixel.x >= n || pixel.y >= n) return;
  vec2 uv = (2.0 * vec2(pixel) + 1.0) / float(n) - 1.0;
  vec3 direction = normalize(vec3(uv.x, -0.25 - uv.y, 1.5));
  depth[pixel.y * n + pixel.x] = march(vec3(0.0, 1.5, -4.0), direction);
}
