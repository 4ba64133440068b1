// The workloads of the kernels in kernels/styles that each show a way of writing.
#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>

#include <fmt/core.h>

#include "bench/workloads/catalogue.hpp"
#include "bench/workloads/sum.hpp"

namespace heddle::bench {
namespace {

Workload sobel(std::uint32_t n) {
  const auto side = static_cast<std::int32_t>(n);
  const Words image = random_words(std::size_t{n} * n, 1);
  Workload work{.kernel = "sobel",
                .size = fmt::format("{0} x {0}", n),
                .groups = {groups_for(n, 8), groups_for(n, 8)},
                .buffers = {{"image", image}},
                .scalars = {{"n", side}}};
  const auto luma = [&](int x, int y) {
    const std::uint32_t pixel = image[std::clamp(y, 0, side - 1) * n + std::clamp(x, 0, side - 1)];
    return 0.299 * (pixel & 255) + 0.587 * (pixel >> 8 & 255) + 0.114 * (pixel >> 16 & 255);
  };
  const auto grey = [](double level) {
    return 0xff000000 + 0x010101 * std::round(std::clamp(level, 0.0, 255.0));
  };
  // A luma has 7 roundings of a value up to 255. A gradient adds 8 of them in 5 sums, and so has
  // under 96. A quarter of the length of two then has under 64, its own included.
  constexpr double error = 64 * rounding * 255;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const double falling = luma(x + 1, y + 1) - luma(x - 1, y - 1);
      const double rising = luma(x + 1, y - 1) - luma(x - 1, y + 1);
      const double across = falling + rising + 2 * (luma(x + 1, y) - luma(x - 1, y));
      const double down = falling - rising + 2 * (luma(x, y + 1) - luma(x, y - 1));
      const double level = 0.25 * std::sqrt(across * across + down * down);
      work.expected.push_back({grey(level - error), grey(level + error)});
    }
  }
  work.add_word_output("edges");
  work.add_margin();
  return work;
}

Workload particles(std::uint32_t n) {
  constexpr float dt = 1.0F / 60, drag = 0.1F, restitution = 0.8F;
  constexpr double gravity[] = {0, -9.81, 0};
  // Where each member starts among a particle's floats.
  constexpr std::size_t position = 0, mass = 3, velocity = 4, age = 7, floats = 8;
  // Every result is below 2, and at most three of its roundings are not scaled down by dt.
  constexpr double error = 8 * rounding;
  Floats before = random_floats(floats * n, -1, 1, 1);
  Workload work{.kernel = "particles",
                .size = std::to_string(n),
                .groups = {groups_for(n, 256)},
                .scalars = {{"n", n}, {"dt", dt}, {"drag", drag}, {"restitution", restitution}},
                .expected = std::vector<Interval>(before.size())};
  for (std::size_t first = 0; first < before.size(); first += floats) {
    float* const old = &before[first];
    Interval* const next = &work.expected[first];
    old[mass] += 1.5F;
    old[age] = std::abs(old[age]);
    next[mass] = exactly(old[mass]);
    next[age] = around(double{old[age]} + dt, error);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      double speed = old[velocity + axis];
      speed += (gravity[axis] - speed * drag / old[mass]) * dt;
      const double place = old[position + axis] + speed * dt, beyond = std::abs(place) - 1;
      next[position + axis] = around(beyond > 0 ? std::copysign(2, place) - place : place, error);
      // A particle that ends within rounding of a wall may bounce or not.
      const double eager = beyond > -error ? -restitution * speed : speed;
      const double reluctant = beyond > error ? -restitution * speed : speed;
      next[velocity + axis] = {std::min(eager, reluctant) - error,
                               std::max(eager, reluctant) + error};
    }
  }
  work.buffers = {{"before", before}};
  work.add_float_output("after");
  work.add_margin();
  return work;
}

Workload butterflies(std::uint32_t n) {
  const std::uint32_t span = 1U << std::min(std::countr_zero(n), 10);
  const Floats source = random_floats(std::size_t{4} * n, -1, 1, 1);
  Workload work{.kernel = "butterflies",
                .size = fmt::format("{} points", 2 * n),
                .groups = {groups_for(n, 256)},
                .buffers = {{"source", source}},
                .scalars = {{"n", n}, {"span", span}},
                .expected = std::vector<Interval>(source.size())};
  const auto point = [&](std::size_t i) {
    return std::complex<double>(source[2 * i], source[2 * i + 1]);
  };
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t k = i % span;
    const std::complex<double> even = point(i), odd = point(i + n);
    const std::complex<double> turned =
        odd * std::polar(1.0, -std::numbers::pi * static_cast<double>(k) / span);
    // Vulkan lets a sine or cosine be 2^-11 out. The angle, up to pi, has 5 roundings, and the
    // products and sums of values up to 1 have under 8.
    const double error =
        (0x1p-11 + 16 * rounding) * (std::abs(odd.real()) + std::abs(odd.imag())) + 8 * rounding;
    const auto expect = [&](std::size_t j, std::complex<double> value) {
      work.expected[2 * j] = around(value.real(), error);
      work.expected[2 * j + 1] = around(value.imag(), error);
    };
    expect(2 * i - k, even + turned);
    expect(2 * i - k + span, even - turned);
  }
  work.add_float_output("joined");
  work.add_margin();
  return work;
}

double scene_clearance(double x, double y, double z) {
  const auto length = [](double a, double b, double c) { return std::sqrt(a * a + b * b + c * c); };
  const double ball = length(x + 0.5, y - 1.25, z) - 0.75;
  const double qx = std::abs(x - 0.5) - 0.5, qy = std::abs(y - 0.5) - 0.5, qz = std::abs(z) - 0.5;
  const double block = length(std::max(qx, 0.0), std::max(qy, 0.0), std::max(qz, 0.0)) +
                       std::min(std::max({qx, qy, qz}), 0.0);
  const double ring = length(length(x, 0, z) - 1.75, y - 0.25, 0) - 0.25;
  const double overlap = std::max(0.25 - std::abs(ball - block), 0.0);
  return std::min({std::min(ball, block) - overlap * overlap, ring, y});
}

/// The clearance changes no faster than the point moves, so a ray that is behind another stays
/// behind it. A float ray therefore lies between one that always steps short by the error and one
/// that always steps long, and it stops between the first step that may touch and the first
/// that must.
Interval marched_depth(double right, double up, std::uint32_t limit, double contact,
                       double horizon) {
  const double scale = 1 / std::sqrt(right * right + up * up + 1.5 * 1.5);
  const auto clearance = [&](double t) {
    return scene_clearance(t * scale * right, 1.5 + t * scale * up, -4 + t * scale * 1.5);
  };
  Interval t, depth{horizon, 0};
  for (std::uint32_t step = 0; step < limit && t.low < horizon; ++step) {
    // No length here is much above t + 4. The direction has 14 roundings, the point 3, two nested
    // lengths 13, and the step 2.
    const double error = 32 * rounding * (t.high + 4);
    const double behind = clearance(t.low), ahead = clearance(t.high);
    const Interval seen = around((behind + ahead) / 2, (t.high - t.low) / 2 + error);
    if (seen.low < contact) depth.low = std::min(depth.low, t.low);
    if (seen.high < contact) break;
    t = {std::min(t.low + behind - error, horizon), std::min(t.high + ahead + error, horizon)};
    depth.high = std::max(depth.high, t.high);
  }
  return {std::min(depth.low, t.low), depth.high};
}

Workload ray_march(std::uint32_t n) {
  constexpr std::uint32_t limit = 64;
  constexpr float contact = 0.002F, horizon = 16;
  Workload work{
      .kernel = "ray_march",
      .size = fmt::format("{0} x {0}", n),
      .groups = {groups_for(n, 8), groups_for(n, 8)},
      .scalars = {{"n", n}, {"limit", limit}, {"contact", contact}, {"horizon", horizon}}};
  for (std::uint32_t y = 0; y < n; ++y) {
    for (std::uint32_t x = 0; x < n; ++x) {
      const double u = (2.0 * x + 1) / n - 1, v = (2.0 * y + 1) / n - 1;
      work.expected.push_back(marched_depth(u, -0.25 - v, limit, contact, horizon));
    }
  }
  work.add_float_output("depth");
  work.add_margin();
  return work;
}

Workload convolution(std::uint32_t n) {
  constexpr std::int32_t radius = 3, width = 2 * radius + 1;
  const auto side = static_cast<std::int32_t>(n);
  const Floats source = random_floats(std::size_t{n} * n, 0, 1, 1);
  const Floats weights = random_floats(std::size_t{width} * width, -0.5F, 1, 2);
  Workload work{.kernel = "convolution",
                .size = fmt::format("{0} x {0}", n),
                .groups = {groups_for(n, 16), groups_for(n, 16)},
                .buffers = {{"source", source}, {"weights", weights}},
                .scalars = {{"n", side}, {"radius", radius}}};
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      Sum sum;
      for (int v = std::max(y - radius, 0); v <= std::min(y + radius, side - 1); ++v) {
        for (int u = std::max(x - radius, 0); u <= std::min(x + radius, side - 1); ++u) {
          sum.add(double{weights[(v - y + radius) * width + u - x + radius]} *
                  source[v * side + u]);
        }
      }
      work.expected.push_back(sum.result(1));
    }
  }
  work.add_float_output("filtered");
  work.add_margin();
  return work;
}

Workload bitonic(std::uint32_t n) {
  Words keys = random_words(n, 1);
  Workload work{.kernel = "bitonic",
                .size = std::to_string(n),
                .groups = {groups_for(n, 512)},
                .buffers = {{"keys", keys}},
                .scalars = {{"n", n}}};
  for (std::uint32_t first = 0; first < n; first += 512) {
    std::sort(keys.begin() + first, keys.begin() + std::min(first + 512, n));
  }
  for (const std::uint32_t key : keys) work.expected.push_back(exactly(key));
  work.add_word_output("sorted");
  work.add_margin();
  return work;
}

Workload softmax(std::uint32_t n) {
  Floats logits = random_floats(std::size_t{n} * n, -4, 4, 1);
  // Every other row overflows unless its peak is taken off first.
  for (std::size_t i = 0; i < logits.size(); ++i) logits[i] += i / n % 2 == 0 ? 0 : 100;
  Workload work{.kernel = "softmax",
                .size = fmt::format("{0} x {0}", n),
                .groups = {n},
                .buffers = {{"logits", logits}},
                .scalars = {{"n", n}}};
  // An exponential's argument is up to 8 from zero, so rounding it costs 8 ULP, and Vulkan allows
  // 3 + 2 x 8 more. A share has that twice, with the n roundings of the sum and 4 of the division.
  const double error = (2 * (8 + 19) + n + 4) * rounding;
  std::vector<double> powers(n);
  for (std::size_t row = 0; row < logits.size(); row += n) {
    double total = 0;
    for (std::size_t i = 0; i < n; ++i) {
      powers[i] = std::exp(double{logits[row + i]});
      total += powers[i];
    }
    for (const double power : powers) {
      work.expected.push_back(around(power / total, error * power / total));
    }
  }
  work.add_float_output("shares");
  work.add_margin();
  return work;
}

Workload grid_stride(std::uint32_t n) {
  // The peers, which are not told the size of the grid, have this number too.
  constexpr std::uint32_t group_count = 256;
  // With 4 bits after the point, a float holds every sum of up to 65,536 products exactly.
  const auto sixteenths = [&](std::uint32_t seed) {
    Floats values;
    for (const std::uint32_t word : random_words(n, seed)) {
      values.push_back(static_cast<float>(word % 33) / 16 - 1);
    }
    return values;
  };
  const Floats x = sixteenths(1), y = sixteenths(2);
  Workload work{.kernel = "grid_stride",
                .size = std::to_string(n),
                .groups = {group_count},
                .buffers = {{"x", x}, {"y", y}},
                .scalars = {{"n", n}}};
  std::vector<double> sums(group_count);
  for (std::uint32_t i = 0; i < n; ++i) sums[i / 256 % group_count] += double{x[i]} * y[i];
  for (const double sum : sums) work.expected.push_back(exactly(sum));
  work.add_float_output("sums");
  work.add_margin();
  return work;
}

}  // namespace

std::span<const CatalogueEntry> style_catalogue() {
  constexpr std::uint32_t mega = 1 << 20;
  static constexpr CatalogueEntry entries[] = {
      {"sobel", sobel, 1536, {1, 3, 64, 131}},
      {"particles", particles, mega / 2, {1, 255, 1024, 10'007}},
      {"butterflies", butterflies, 3 * mega / 2, {1, 96, 4096, 20'016}},
      {"ray_march", ray_march, 384, {1, 13, 64, 99}},
      {"convolution", convolution, 1280, {1, 5, 64, 131}},
      {"bitonic", bitonic, mega / 2, {1, 300, 2048, 10'007}},
      {"softmax", softmax, 2048, {1, 37, 256, 300}},
      {"grid_stride", grid_stride, 6 * mega, {1, 1000, 65'536, 200'003}},
      {"quantised_matvec", quantised_matvec, 4096, {1, 3, 16, 61}},
      {"max_pool", max_pool, 224, {1, 5, 16, 37}},
      {"advect", advect, 1280, {1, 7, 64, 131}},
      {"life", life, 1536, {1, 5, 64, 131}},
      {"skinning", skinning, 200'000, {1, 63, 1024, 5003}},
      {"sha256", sha256, 131'072, {1, 63, 256, 2003}},
      {"tone_map", tone_map, 1280, {1, 7, 64, 131}},
      {"fluid_density", fluid_density, 32'000, {1, 100, 1024, 3001}},
  };
  return entries;
}

}  // namespace heddle::bench
