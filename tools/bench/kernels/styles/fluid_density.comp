#version 450
// The density at each particle of an SPH fluid. The particles are sorted into a grid of
// side x side x side cells, each as wide as a particle's reach.
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Positions { vec4 positions[]; };
layout(binding = 1) readonly buffer Starts { uint starts[]; };
layout(binding = 2) writeonly buffer Density { float density[]; };
layout(push_constant) uniform Params { uint n; int side; float reach; float scale; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i >= n) return;
  vec3 here = positions[i].xyz;
  ivec3 home = ivec3(floor(here / reach));
  float sum = 0.0;
  for (int z = -1; z <= 1; ++z) {
    for (int y = -1; y <= 1; ++y) {
      for (int x = -1; x <= 1; ++x) {
        ivec3 cell = home + ivec3(x, y, z);
        if (any(lessThan(cell, ivec3(0))) || any(greaterThanEqual(cell, ivec3(side)))) continue;
        int index = (cell.z * side + cell.y) * side + cell.x;
        uint end = starts[index + 1];
        for (uint j = starts[index]; j < end; ++j) {
          vec3 offset = positions[j].xyz - here;
          float depth = reach * reach - dot(offset, offset);
          if (depth > 0.0) sum += depth * depth * depth;
        }
      }
    }
  }
  density[i] = scale * sum;
}
