#version 450
// One time step for particles that bounce inside a cube: an array of structs, in and out.
layout(local_size_x = 256) in;

struct Particle {
  vec3 position;
  float mass;
  vec3 velocity;
  float age;
};

layout(binding = 0) readonly buffer Before { Particle before[]; };
layout(binding = 1) writeonly buffer After { Particle after[]; };
layout(push_constant) uniform Params { uint n; float dt; float drag; float restitution; };

const vec3 gravity = vec3(0.0, -9.81, 0.0);

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= n) return;
  Particle p = before[i];
  p.velocity += (gravity - drag / p.mass * p.velocity) * dt;
  p.position += p.velocity * dt;
  p.age += dt;
  for (int axis = 0; axis < 3; ++axis) {
    if (abs(p.position[axis]) > 1.0) {
      p.position[axis] = 2.0 * sign(p.position[axis]) - p.position[axis];
      p.velocity[axis] *= -restitution;
    }
  }
  after[i] = p;
}
