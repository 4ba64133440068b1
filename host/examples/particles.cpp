// A fountain of particles, which are C++ structs. Those that come to rest are taken out, and the
// rest are sorted by height.
// Usage: particles [DEVICE]
#include <iostream>

#include <heddle/heddle.hpp>

using Vec3 = heddle::Vec<float, 3>;

struct Particle {
  Vec3 position;
  Vec3 velocity;
  int bounces;
};
HEDDLE_STRUCT(Particle, position, velocity, bounces);

/// A plain function, which is traced as a part of the kernel that calls it.
void fly(heddle::Var<Particle>& p, const heddle::Var<Vec3>& gravity, const heddle::Var<float>& dt) {
  p.velocity += gravity * dt;
  p.position += p.velocity * dt;
  heddle::if_(p.position.z < 0, [&] {
    p.position.z = 0;
    p.velocity.z *= -0.7F;
    ++p.bounces;
  });
}

int main(int argc, char** argv) try {
  const heddle::Runtime runtime;
  const heddle::Device device = argc > 1 ? runtime.device(argv[1]) : runtime.device();
  const int count = 10'000;
  const auto particles = runtime.buffer<Particle>(count);
  parallel_for(device, {0, count}, particles, [](auto i, auto all) {
    all[i].velocity = {cos(0.1F * (i % 63)), sin(0.1F * (i % 63)), 1 + i % 10};
  });

  for (int frame = 0; frame < 30; ++frame) {
    parallel_for(device, {0, count}, particles, Vec3{0, 0, -9.81F}, 0.01F,
                 [](auto i, auto all, auto gravity, auto dt) {
                   auto particle = all[i];
                   heddle::for_(0, 10, [&](auto) { fly(particle, gravity, dt); });
                   all[i] = particle;
                 });
  }

  auto lively = runtime.buffer<Particle>(count);
  lively =
      lively.slice(0, copy_if(device, particles, lively, [](auto p) { return p.bounces < 4; }));
  const auto heights = runtime.buffer<float>(lively.size());
  parallel_for(device, {0, lively.size()}, lively, heights,
               [](auto i, auto all, auto z) { z[i] = all[i].position.z; });
  sort(device, heights, lively);

  const std::vector<Particle> result = lively.read();
  const bool rising =
      std::ranges::is_sorted(result, {}, [](const Particle& p) { return p.position.z; });
  std::cout << result.size() << " particles are still bouncing, " << (rising ? "in" : "out of")
            << " order of height.\n";
} catch (const heddle::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
