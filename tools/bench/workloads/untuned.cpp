// The workloads of kernels/untuned.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>

#include <fmt/core.h>

#include "bench/workloads/catalogue.hpp"

namespace heddle::bench {
namespace {

Workload layer_norm(std::uint32_t n) {
  constexpr std::uint32_t columns = 1024;
  constexpr float epsilon = 1e-5F;
  const Floats activations = random_floats(std::size_t{n} * columns, -0.75F, 1.25F, 1);
  const Floats gain = random_floats(columns, 0.5F, 1.5F, 2);
  const Floats bias = random_floats(columns, -0.5F, 0.5F, 3);
  Workload work{.kernel = "layer_norm",
                .size = fmt::format("{} x {}", n, columns),
                .groups = {n},
                .buffers = {{"activations", activations}, {"gain", gain}, {"bias", bias}},
                .scalars = {{"width", columns / 4}, {"epsilon", epsilon}}};
  for (std::size_t first = 0; first < activations.size(); first += columns) {
    const std::span row(&activations[first], columns);
    double mean = 0, magnitude = 0, variance = 0;
    for (const double x : row) {
      mean += x / columns;
      magnitude += std::abs(x) / columns;
    }
    for (const double x : row) variance += (x - mean) * (x - mean) / columns;
    const double scale = 1 / std::sqrt(variance + epsilon);
    for (std::size_t i = 0; i < columns; ++i) {
      // Each mean has a rounding for each column and 3 for the division. The root halves the
      // variance's, and 12 cover the other steps.
      const double factor = scale * gain[i], scaled = (row[i] - mean) * factor;
      const double roundings =
          (columns + 3) * magnitude * factor + (columns / 2.0 + 12) * std::abs(scaled) + 1;
      work.expected.push_back(around(scaled + bias[i], roundings * rounding));
    }
  }
  work.add_float_output("normalised");
  work.add_margin();
  return work;
}

Workload attention(std::uint32_t n) {
  constexpr std::uint32_t heads = 4, width = 32;
  const float scale = 1 / std::sqrt(float{width});
  const std::size_t tokens = std::size_t{heads} * n;
  const Floats queries = random_floats(tokens * width, -1, 1, 1);
  const Floats keys = random_floats(tokens * width, -1, 1, 2);
  const Floats values = random_floats(tokens * width, 0, 1, 3);
  Workload work{.kernel = "attention",
                .size = fmt::format("{} x {} x {}", heads, n, width),
                .groups = {groups_for(n, 64), heads},
                .buffers = {{"queries", queries}, {"keys", keys}, {"values", values}},
                .scalars = {{"n", n}, {"scale", scale}}};
  for (std::size_t i = 0; i < tokens; ++i) {
    const float* const query = &queries[i * width];
    double sums[width] = {}, total = 0;
    for (std::size_t j = i - i % n; j <= i; ++j) {
      double score = 0;
      for (std::size_t d = 0; d < width; ++d) score += double{query[d]} * keys[j * width + d];
      const double weight = std::exp(scale * score);
      for (std::size_t d = 0; d < width; ++d) sums[d] += weight * values[j * width + d];
      total += weight;
    }
    // A score has 33 roundings of a value below 6. The exponents that make a weight add up to
    // under 12, which costs 36, and each key adds an exponential's 3, a product and a sum. A
    // result has all that twice, and a division.
    const double error = (2 * (33 * 6 + 36 + 5 * static_cast<double>(i % n + 1)) + 3) * rounding;
    for (const double sum : sums) work.expected.push_back(around(sum / total, error * sum / total));
  }
  work.add_float_output("attended");
  work.add_margin();
  return work;
}

Workload bilateral(std::uint32_t n) {
  constexpr std::int32_t radius = 3;
  constexpr float by_place = 0.125F, by_colour = 4;
  const auto side = static_cast<std::int32_t>(n);
  const Floats noisy = random_floats(std::size_t{4} * n * n, 0, 1, 1);
  Workload work{
      .kernel = "bilateral",
      .size = fmt::format("{0} x {0}", n),
      .groups = {groups_for(n, 16), groups_for(n, 8)},
      .buffers = {{"noisy", noisy}},
      .scalars = {
          {"n", side}, {"radius", radius}, {"by_place", by_place}, {"by_colour", by_colour}}};
  const auto pixel = [&](int x, int y) {
    return &noisy[std::size_t{4} * (std::clamp(y, 0, side - 1) * n + std::clamp(x, 0, side - 1))];
  };
  // An exponent is below 15 and has 7 roundings, and Vulkan allows its exponential 3 + 2 x 15 more.
  // A result has that twice, with the 49 of each sum and 3 of the division.
  constexpr double error = (2 * (7 * 15 + 33 + 49) + 3) * rounding;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const float* const centre = pixel(x, y);
      double sums[3] = {}, total = 0;
      for (int dy = -radius; dy <= radius; ++dy) {
        for (int dx = -radius; dx <= radius; ++dx) {
          const float* const colour = pixel(x + dx, y + dy);
          double exponent = double{by_place} * (dx * dx + dy * dy);
          for (int c = 0; c < 3; ++c) {
            const double change = double{colour[c]} - centre[c];
            exponent += by_colour * change * change;
          }
          const double weight = std::exp(-exponent);
          for (int c = 0; c < 3; ++c) sums[c] += weight * colour[c];
          total += weight;
        }
      }
      for (const double s : sums) work.expected.push_back(around(s / total, error * s / total));
      work.expected.push_back(exactly(centre[3]));
    }
  }
  work.add_float_output("smoothed");
  work.add_margin();
  return work;
}

Workload block_dct(std::uint32_t n) {
  const Floats samples = random_floats(std::size_t{n} * n, 0, 255, 1);
  Floats basis;
  for (int wave = 0; wave < 8; ++wave) {
    for (int k = 0; k < 8; ++k) {
      const double height = wave == 0 ? std::sqrt(0.125) : 0.5;
      basis.push_back(
          static_cast<float>(height * std::cos((k + 0.5) * wave * std::numbers::pi / 8)));
    }
  }
  Workload work{.kernel = "block_dct",
                .size = fmt::format("{0} x {0}", n),
                .groups = {groups_for(n, 8), groups_for(n, 8)},
                .buffers = {{"samples", samples}, {"basis", basis}},
                .scalars = {{"n", n}}};
  // The shift has a rounding and each pass 8. The terms' magnitudes add up to at most 8 x 128.
  constexpr double error = 17 * rounding * 8 * 128;
  for (std::uint32_t top = 0; top < n; top += 8) {
    for (std::uint32_t left = 0; left < n; left += 8) {
      double rows[8][8] = {};
      for (std::uint32_t i = 0; i < 64; ++i) {
        const std::uint32_t x = std::min(left + i % 8, n - 1), y = std::min(top + i / 8, n - 1);
        for (std::uint32_t wave = 0; wave < 8; ++wave) {
          rows[i / 8][wave] += basis[8 * wave + i % 8] * (samples[y * n + x] - 128.0);
        }
      }
      for (std::uint32_t i = 0; i < 64; ++i) {
        double sum = 0;
        for (std::uint32_t k = 0; k < 8; ++k) sum += basis[i / 8 * 8 + k] * rows[k][i % 8];
        work.expected.push_back(around(sum, error));
      }
    }
  }
  work.add_float_output("coefficients");
  work.add_margin();
  return work;
}

Workload lattice_boltzmann(std::uint32_t n) {
  constexpr float omega = 1.7F;
  constexpr int east[] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, south[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  constexpr int opposite[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
  const auto weight = [](std::size_t i) { return (i == 0 ? 16 : i < 5 ? 4 : 1) / 36.0; };
  const auto side = static_cast<std::int32_t>(n);
  const std::size_t cells = std::size_t{n} * n;
  Floats before = random_floats(9 * cells, 0.8F, 1.2F, 1);
  for (std::size_t i = 0; i < before.size(); ++i)
    before[i] *= static_cast<float>(weight(i / cells));
  Words solid(cells);
  Workload work{.kernel = "lattice_boltzmann",
                .size = fmt::format("{0} x {0}", n),
                .groups = {groups_for(n, 32), groups_for(n, 4)},
                .scalars = {{"n", side}, {"omega", omega}},
                .expected = std::vector<Interval>(before.size())};
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const int cell = y * side + x;
      solid[cell] = std::hypot(x % 50 - 20, y % 50 - 20) < 8 ? 1 : 0;  // Rows of round posts.
      double f[9], density = 0, flow_x = 0, flow_y = 0;
      for (std::size_t i = 0; i < 9; ++i) {
        const int from = (y - south[i] + side) % side * side + (x - east[i] + side) % side;
        f[i] = before[i * cells + from];
        density += f[i];
        flow_x += east[i] * f[i];
        flow_y += south[i] * f[i];
      }
      const double u = flow_x / density, v = flow_y / density;
      for (std::size_t i = 0; i < 9; ++i) {
        const double along = east[i] * u + south[i] * v;
        const double settled =
            weight(i) * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (u * u + v * v));
        // Each part of the velocity is below 0.1 and under 5 roundings out, which leaves the
        // polynomial under 64 out. The density and the relaxation make that under 200.
        work.expected[i * cells + cell] =
            solid[cell] != 0 ? exactly(f[opposite[i]])
                             : around(f[i] + omega * (settled - f[i]), 200 * rounding * weight(i));
      }
    }
  }
  work.buffers = {{"before", before}, {"solid", solid}};
  work.add_float_output("after");
  work.add_margin();
  return work;
}

/// Laid out as broad_phase's nodes and boxes are.
struct Volume {
  std::array<float, 3> low{};
  std::uint32_t first = 0;
  std::array<float, 3> high{};
  std::uint32_t count = 0;
};

/// Bounds the boxes that a node holds, and halves them along each axis in turn until few are left.
void split_volume(std::vector<Volume>& nodes, std::size_t index, std::span<Volume> boxes,
                  std::size_t axis) {
  Volume& node = nodes[index];
  const std::uint32_t first = node.first, count = node.count;
  const std::span held = boxes.subspan(first, count);
  node.low = held[0].low;
  node.high = held[0].high;
  for (const Volume& box : held) {
    for (std::size_t k = 0; k < 3; ++k) {
      node.low[k] = std::min(node.low[k], box.low[k]);
      node.high[k] = std::max(node.high[k], box.high[k]);
    }
  }
  if (count <= 4) return;
  std::ranges::sort(held, {}, [&](const Volume& box) { return box.low[axis]; });
  const std::size_t child = nodes.size();
  node.first = static_cast<std::uint32_t>(child);
  node.count = 0;
  nodes.push_back({.first = first, .count = count / 2});
  nodes.push_back({.first = first + count / 2, .count = count - count / 2});
  for (const std::size_t next : {child, child + 1})
    split_volume(nodes, next, boxes, (axis + 1) % 3);
}

Floats volume_floats(std::span<const Volume> volumes) {
  Floats floats(volumes.size_bytes() / sizeof(float));
  std::memcpy(floats.data(), volumes.data(), volumes.size_bytes());
  return floats;
}

Workload broad_phase(std::uint32_t n) {
  // A box touches about four others.
  const Floats corners =
      random_floats(std::size_t{3} * n, 0, static_cast<float>(std::cbrt(2.0 * n)), 1);
  const Floats sides = random_floats(corners.size(), 0.5F, 1.5F, 2);
  std::vector<Volume> boxes(n), nodes{{.count = n}};
  for (std::size_t i = 0; i < corners.size(); ++i) {
    boxes[i / 3].low[i % 3] = corners[i];
    boxes[i / 3].high[i % 3] = corners[i] + sides[i];
  }
  split_volume(nodes, 0, boxes, 0);
  Workload work{.kernel = "broad_phase",
                .size = std::to_string(n),
                .groups = {groups_for(n, 64)},
                .buffers = {{"boxes", volume_floats(boxes)}, {"nodes", volume_floats(nodes)}},
                .scalars = {{"n", n}}};
  // The right answer comes from a sweep along x, which owes nothing to the hierarchy.
  Words order(n), contacts(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t i) { return boxes[i].low[0]; });
  for (std::size_t i = 0; i < n; ++i) {
    const Volume& a = boxes[order[i]];
    for (std::size_t j = i + 1; j < n && boxes[order[j]].low[0] <= a.high[0]; ++j) {
      const Volume& b = boxes[order[j]];
      if (std::max(a.low[1], b.low[1]) > std::min(a.high[1], b.high[1])) continue;
      if (std::max(a.low[2], b.low[2]) > std::min(a.high[2], b.high[2])) continue;
      ++contacts[order[i]];
      ++contacts[order[j]];
    }
  }
  for (const std::uint32_t count : contacts) work.expected.push_back(exactly(count));
  work.add_word_output("contacts");
  work.add_margin();
  return work;
}

Workload light_culling(std::uint32_t n) {
  constexpr std::uint32_t light_count = 1000;
  constexpr float slope = 1.0F / 64;
  const std::uint32_t tiles = groups_for(n, 16);
  // Every coordinate is a multiple of 2^-9, so a float holds the square of a gap below 8 exactly.
  Floats depths = random_floats(std::size_t{n} * n, 1, 2, 1);
  for (std::size_t i = 0; i < depths.size(); ++i) {
    const std::size_t surface = (i / n / 40 * 5 + i % n / 56 * 3) % 14;
    depths[i] = std::round(4 * depths[i]) / 4 + static_cast<float>(surface);
  }
  Floats lights = random_floats(std::size_t{4} * light_count, 0, 1, 2);
  const double spread = 16.0 * tiles * slope + 4;
  for (std::size_t i = 0; i < lights.size(); ++i) {
    const double x = lights[i];
    const double value = i % 4 < 2 ? (x - 0.5) * spread : i % 4 == 2 ? 16 * x : 0.25 + 1.5 * x;
    lights[i] = static_cast<float>(std::round(16 * value) / 16);
  }
  Workload work{.kernel = "light_culling",
                .size = fmt::format("{0} x {0}", n),
                .groups = {tiles, tiles},
                .buffers = {{"depths", depths}, {"lights", lights}},
                .scalars = {{"n", n}, {"light_count", light_count}, {"slope", slope}}};
  for (std::uint32_t tile = 0; tile < tiles * tiles; ++tile) {
    const std::uint32_t place[] = {tile % tiles, tile / tiles};
    double low[3] = {0, 0, 16}, high[3] = {};
    for (std::uint32_t y = 16 * place[1]; y < std::min(16 * place[1] + 16, n); ++y) {
      for (std::uint32_t x = 16 * place[0]; x < std::min(16 * place[0] + 16, n); ++x) {
        low[2] = std::min<double>(low[2], depths[y * n + x]);
        high[2] = std::max<double>(high[2], depths[y * n + x]);
      }
    }
    for (int axis = 0; axis < 2; ++axis) {
      const double from = (place[axis] - tiles / 2.0) * slope, to = from + slope;
      low[axis] = from * (from < 0 ? high[2] : low[2]);
      high[axis] = to * (to < 0 ? low[2] : high[2]);
    }
    std::uint32_t mask[32] = {};
    for (std::size_t i = 0; i < light_count; ++i) {
      const float* const light = &lights[4 * i];
      double spare = double{light[3]} * light[3];
      for (int axis = 0; axis < 3; ++axis) {
        const double gap = std::max({low[axis] - light[axis], light[axis] - high[axis], 0.0});
        spare -= gap * gap;
      }
      if (spare >= 0) mask[i / 32] |= 1U << i % 32;
    }
    for (const std::uint32_t word : mask) work.expected.push_back(exactly(word));
  }
  work.add_word_output("masks");
  work.add_margin();
  return work;
}

double gradient_noise(double x, double y, std::uint32_t seed) {
  const auto left = static_cast<std::uint32_t>(x), top = static_cast<std::uint32_t>(y);
  const auto ramp = [&](std::uint32_t column, std::uint32_t row) {
    std::uint32_t h = (column * 0x9e3779b1U) ^ (row * 0x85ebca77U) ^ seed;
    h = (h ^ h >> 15) * 0xc2b2ae3dU;
    h ^= h >> 13;
    return ((h & 0xffff) / 32768.0 - 1) * (x - column) + ((h >> 16) / 32768.0 - 1) * (y - row);
  };
  const auto blend = [](double a, double b, double t) {
    return a + (b - a) * t * t * t * (t * (6 * t - 15) + 10);
  };
  return blend(blend(ramp(left, top), ramp(left + 1, top), x - left),
               blend(ramp(left, top + 1), ramp(left + 1, top + 1), x - left), y - top);
}

Workload terrain(std::uint32_t n) {
  constexpr std::int32_t octaves = 6;
  constexpr std::uint32_t seed = 2718;
  constexpr float frequency = 1.0F / 128;
  Workload work{
      .kernel = "terrain",
      .size = fmt::format("{0} x {0}", n),
      .groups = {groups_for(n, 8), groups_for(n, 8)},
      .scalars = {{"n", n}, {"octaves", octaves}, {"frequency", frequency}, {"seed", seed}}};
  // The places are exact. Each of the two blends is under 32 roundings out, and mixes ramps that
  // differ by up to 4. The ramps, the mixing and the sum add under 64.
  constexpr double error = (2 * 32 * 4 + 64) * rounding;
  for (std::uint32_t y = 0; y < n; ++y) {
    for (std::uint32_t x = 0; x < n; ++x) {
      double height = 0.5;
      for (int octave = 0; octave < octaves; ++octave) {
        const double step = double{frequency} * (1 << octave);
        height += gradient_noise((x + 0.5) * step, (y + 0.5) * step, seed) / (2 << octave);
      }
      work.expected.push_back(around(height, error));
    }
  }
  work.add_float_output("heights");
  work.add_margin();
  return work;
}

}  // namespace

std::span<const CatalogueEntry> untuned_catalogue() {
  static constexpr CatalogueEntry entries[] = {
      {"layer_norm", layer_norm, 4096, {1, 3, 16, 37}},
      {"attention", attention, 768, {1, 37, 128, 150}},
      {"bilateral", bilateral, 448, {1, 5, 32, 67}},
      {"block_dct", block_dct, 1536, {1, 13, 64, 131}},
      {"lattice_boltzmann", lattice_boltzmann, 640, {1, 5, 64, 99}},
      {"broad_phase", broad_phase, 24'000, {1, 63, 1024, 3001}},
      {"light_culling", light_culling, 1280, {1, 21, 64, 131}},
      {"terrain", terrain, 768, {1, 13, 64, 131}},
  };
  return entries;
}

}  // namespace heddle::bench
