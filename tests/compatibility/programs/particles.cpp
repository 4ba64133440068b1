// Particles that bounce in a box, in lambda kernels, and then spread their heat over its cells.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>
#include <vector>

#include <heddle/heddle.hpp>

#include "expect.hpp"

using Vec3 = heddle::Vec<float, 3>;

struct Particle {
  Vec3 position;
  Vec3 velocity;
  int id;
  int bounces;
  bool operator==(const Particle&) const = default;
};
HEDDLE_STRUCT(Particle, position, velocity, id, bounces);

struct World {
  Vec3 gravity;
  int substeps;
};
HEDDLE_STRUCT(World, gravity, substeps);

namespace {

// Every number is a small multiple of a power of two, so that no device has anything to round.
constexpr int count = 3000, side = 16, cells = side * side;
constexpr World world{.gravity = {0, -2, 0}, .substeps = 4};

std::vector<Particle> scatter() {
  std::vector<Particle> particles;
  for (int i = 0; i < count; ++i) {
    const auto position = heddle::vec<float>(i * 7 % 127, i * 11 % 113, i % 101) / 8;
    particles.push_back({position, heddle::vec<float>(i % 9 - 4, i % 7 - 3, i % 5 - 2), i, 0});
  }
  return particles;
}

/// These serve both kernels and plain C++.
auto cell_of(const auto& particle) {
  const auto corner = clamp(floor(particle.position), 0, side - 1);
  return heddle::cast<int>(corner.y) * side + heddle::cast<int>(corner.x);
}
auto energy_of(const auto& particle) { return dot(particle.velocity, particle.velocity) / 2; }

void plain_step(Particle& p, float dt) {
  for (int k = 0; k < world.substeps; ++k) {
    p.velocity += world.gravity * dt;
    p.position += p.velocity * dt;
    if (p.position.y < 0) {
      p.position.y = -p.position.y;
      p.velocity.y = std::abs(p.velocity.y);
      ++p.bounces;
    } else if (p.position.x < 0 || p.position.x > side) {
      p.velocity.x = -p.velocity.x;
    }
  }
}

void simulate(const heddle::Runtime& runtime, std::vector<Particle>& state) {
  std::vector<Particle> expected = state;
  {
    const heddle::ScopedBuffer particles(runtime, heddle::to_from(state));
    const auto loop = heddle::Loop(runtime).set_name("step").set_block({64});
    for (const float dt : {0.125f, 0.25f, 0.125f}) {
      heddle::parallel_for(loop, {0, count}, particles, world, dt,
                           [](auto i, auto all, auto in, auto step) {
                             auto p = all[i];
                             heddle::for_(0, in.substeps, [&](auto) {
                               p.velocity += in.gravity * step;
                               p.position += p.velocity * step;
                               heddle::if_(p.position.y < 0, [&] {
                                 p.position.y = -p.position.y;
                                 p.velocity.y = abs(p.velocity.y);
                                 ++p.bounces;
                               }).else_if(p.position.x < 0 || p.position.x > side, [&] {
                                 p.velocity.x = -p.velocity.x;
                               });
                             });
                             HEDDLE_ASSERT(p.position.y >= 0);
                             all[i] = p;
                           });
      for (Particle& p : expected) plain_step(p, dt);
    }
  }
  expect(state == expected);
}

/// Gives the number of particles in each cell.
std::vector<int> sort_into_cells(const heddle::Device& device, std::vector<Particle> state) {
  const heddle::Runtime runtime = device.runtime();
  const auto particles = runtime.buffer(state);
  const auto keys = runtime.buffer<int>(count, heddle::Contents::undefined);
  const auto crowd = runtime.buffer<int>(cells), starts = runtime.buffer<int>(cells);
  std::vector<int> newest(cells, -1);
  heddle::parallel_for(device, {0, count}, particles, keys, heddle::shaped(crowd, side, side),
                       heddle::to_from(newest),
                       [](auto i, auto all, auto key, auto grid, auto last) {
                         key[i] = cell_of(all[i]);
                         atomic_add(grid(key[i] / grid.extent(1), key[i] % grid.extent(1)), 1);
                         atomic_max(last[key[i]], all[i].id);
                       });
  heddle::when_all(
      {heddle::exclusive_scan(device, crowd, starts), heddle::sort(device, keys, particles)})
      .wait();

  std::vector<int> plain_crowd(cells), plain_newest(cells, -1), sums(cells);
  for (const Particle& p : state) {
    const auto cell = static_cast<std::size_t>(cell_of(p));
    ++plain_crowd[cell];
    plain_newest[cell] = p.id;
  }
  expect(crowd.read() == plain_crowd && newest == plain_newest);
  std::exclusive_scan(plain_crowd.begin(), plain_crowd.end(), sums.begin(), 0);
  expect(starts.read() == sums);
  std::ranges::sort(state, {}, [](const Particle& p) { return std::pair(cell_of(p), p.id); });
  expect(particles.read() == state);

  const auto fullest = runtime.buffer<int>(1);
  heddle::reduce_async(device, crowd, fullest, heddle::maximum);
  expect(fullest.read().front() == std::ranges::max(plain_crowd));
  heddle::inclusive_scan(device, crowd, crowd);
  std::inclusive_scan(plain_crowd.begin(), plain_crowd.end(), sums.begin());
  expect(crowd.read() == sums && heddle::reduce(device, crowd, heddle::maximum) == count);
  return plain_crowd;
}

void survey(const heddle::Runtime& runtime, const std::vector<Particle>& state) {
  const heddle::Buffer<const Particle> particles = runtime.borrow(state);
  const float energy = heddle::transform_reduce(runtime, {0, count}, heddle::sum, particles,
                                                [](auto i, auto all) { return energy_of(all[i]); });
  float plain_energy = 0;
  for (const Particle& p : state) plain_energy += energy_of(p);
  expect(energy == plain_energy);

  const auto fast = [](const auto& p, auto least) { return p.bounces > 0 && energy_of(p) > least; };
  const auto chosen = runtime.buffer<Particle>(count);
  const std::size_t kept = heddle::copy_if(runtime, particles, chosen, 6.0f, fast);
  std::vector<Particle> plain;
  std::ranges::copy_if(state, std::back_inserter(plain),
                       [&](const Particle& p) { return fast(p, 6.0f); });
  expect(kept > 0 && chosen.slice(0, kept).read() == plain);
  particles.sync();
}

void spread_heat(const heddle::Runtime& runtime, const std::vector<int>& crowd) {
  const heddle::DeviceGroup group({runtime.device("cpu"), runtime.device()}, {1, 1});
  heddle::SplitBuffer<int, 2> now(group, {side, side}, heddle::Halo{1}, crowd);
  heddle::SplitBuffer<int, 2> next(group, {side, side}, heddle::Halo{1}, crowd);
  const auto sources = runtime.buffer(crowd);
  std::vector<int> plain = crowd;
  for (int step = 0; step < 6; ++step, std::swap(now, next)) {
    if (step == 3) group.set_weights({1, 3});
    heddle::parallel_for(group, {1, side - 1}, {1, side - 1}, now, next,
                         heddle::shaped(heddle::whole(sources), side, side),
                         [](auto i, auto j, auto u, auto v, auto source) {
                           const auto mean =
                               (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4;
                           v(i, j) = mean + select(source(i, j) > 10, source(i, j), 0);
                         });
    const std::vector<int> u = plain;
    for (std::size_t i = 1; i < side - 1; ++i) {
      for (std::size_t k = i * side + 1; k < (i + 1) * side - 1; ++k) {
        plain[k] =
            (u[k - side] + u[k + side] + u[k - 1] + u[k + 1]) / 4 + (crowd[k] > 10 ? crowd[k] : 0);
      }
    }
  }
  expect(now.read() == plain);
  expect(heddle::reduce(now) == std::accumulate(plain.begin(), plain.end(), 0));
  expect(group.shares().at(0) < group.shares().at(1));
}

}  // namespace

int main() try {
  const heddle::Runtime runtime;
  std::vector<Particle> state = scatter();
  simulate(runtime, state);
  survey(runtime, state);
  spread_heat(runtime, sort_into_cells(runtime.device(), state));
  runtime.wait_idle();
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
