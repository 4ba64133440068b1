#include <cmath>

#include <fmt/core.h>

#include "bench/workloads/catalogue.hpp"

namespace heddle::bench {
namespace {

double normal_cdf(double d) {
  const double k = 1 / (1 + 0.2316419 * std::abs(d));
  const double polynomial =
      k *
      (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const double tail = 0.39894228 * std::exp(-0.5 * d * d) * polynomial;
  return d > 0 ? 1 - tail : tail;
}

/// The orbit is chaotic near the set's edge, where two correct devices can differ by any number of
/// steps. So follow it together with a bound on how far a float orbit can have strayed: the count
/// lies between the first step that may be outside the circle and the first that must be.
Interval escape_steps(double cx, double cy, std::uint32_t limit) {
  // Each part of c comes from a product and a division (2.5 ULP) below 3, and a sum.
  constexpr double error_of_c = 18 * rounding;
  Interval steps = exactly(limit);
  double x = 0, y = 0, error = 0;
  for (std::uint32_t step = 0; step < limit && error < 4; ++step) {
    const double radius = std::sqrt(x * x + y * y), doubt = error + 4 * rounding;
    if (radius + doubt > 2) steps.low = std::fmin(steps.low, step);
    if (radius - doubt > 2) return {steps.low, static_cast<double>(step)};
    const double most = radius + error;
    error = (radius + most) * error + error_of_c + 3 * rounding * (most * most + 1);
    const double next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
  }
  return steps;
}

std::uint32_t next_coordinate(std::uint32_t& state) {
  state = state * 747796405U + 2891336453U;
  const std::uint32_t word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737U;
  return ((word >> 22) ^ word) >> 17;
}

}  // namespace

Workload black_scholes(std::uint32_t n) {
  constexpr float rate = 0.02F, volatility = 0.3F;
  const Floats spot = random_floats(n, 5, 30, 1), strike = random_floats(n, 1, 100, 2),
               years = random_floats(n, 0.25F, 10, 3);
  Workload work{.kernel = "black_scholes",
                .size = std::to_string(n),
                .groups = {groups_for(n, 256)},
                .buffers = {{"spot", spot}, {"strike", strike}, {"years", years}},
                .scalars = {{"n", n}, {"rate", rate}, {"volatility", volatility}}};
  for (std::uint32_t i = 0; i < n; ++i) {
    const double s = spot[i], k = strike[i], t = years[i], v = volatility;
    const double spread = v * std::sqrt(t);
    const double d1 = (std::log(s / k) + (rate + 0.5 * v * v) * t) / spread;
    const double price = s * normal_cdf(d1) - k * std::exp(-rate * t) * normal_cdf(d1 - spread);
    // An error in d1 cancels between the two terms. What remains is each term's own: a division,
    // the polynomial and up to two exponentials, at 2.5 to 4 ULP each.
    work.expected.push_back(around(price, 16 * rounding * (s + k)));
  }
  work.add_float_output("price");
  work.add_margin();
  return work;
}

Workload mandelbrot(std::uint32_t n) {
  constexpr std::uint32_t limit = 256;
  Workload work{.kernel = "mandelbrot",
                .size = fmt::format("{0} x {0}", n),
                .groups = {groups_for(n, 16), groups_for(n, 16)},
                .scalars = {{"n", n}, {"limit", limit}}};
  for (std::uint32_t y = 0; y < n; ++y) {
    for (std::uint32_t x = 0; x < n; ++x) {
      work.expected.push_back(escape_steps(-2 + 3.0 * x / n, -1.5 + 3.0 * y / n, limit));
    }
  }
  work.add_word_output("counts");
  work.add_margin();
  return work;
}

Workload monte_carlo(std::uint32_t n) {
  constexpr std::uint32_t samples = 256;
  Workload work{.kernel = "monte_carlo",
                .size = fmt::format("{} x {}", n, samples),
                .groups = {groups_for(n, 64)},
                .scalars = {{"n", n}, {"samples", samples}}};
  for (std::uint32_t i = 0; i < n; ++i) {
    std::uint32_t state = i, inside = 0;
    for (std::uint32_t sample = 0; sample < samples; ++sample) {
      const std::uint32_t x = next_coordinate(state), y = next_coordinate(state);
      inside += x * x + y * y < (1U << 30) ? 1 : 0;
    }
    work.expected.push_back(exactly(inside));
  }
  work.add_word_output("hits");
  work.add_margin();
  return work;
}

}  // namespace heddle::bench
