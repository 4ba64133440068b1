// The workloads of the kernels in kernels/styles that are steps of applications.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "bench/workloads/catalogue.hpp"
#include "bench/workloads/sum.hpp"

namespace heddle::bench {
namespace {

/// The first 32 bits after the point of a root of each of the first primes, as SHA-256 uses.
template <std::size_t count>
std::array<std::uint32_t, count> prime_root_bits(int root) {
  std::array<std::uint32_t, count> bits{};
  for (std::size_t number = 2, found = 0; found < count; ++number) {
    std::size_t divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor < number) continue;
    const double fraction = std::fmod(std::pow(static_cast<double>(number), 1.0 / root), 1);
    bits[found++] = static_cast<std::uint32_t>(fraction * 0x1p32);
  }
  return bits;
}

}  // namespace

Workload quantised_matvec(std::uint32_t n) {
  constexpr std::uint32_t blocks_per_row = 125, columns = 32 * blocks_per_row;
  const Words weights = random_words(std::size_t{n} * columns / 8, 1);
  // Each term is a multiple of 2^-7 and at most 8, so a float holds every sum of a row exactly.
  Floats scales = random_floats(std::size_t{n} * blocks_per_row, 0, 1, 2);
  Floats x = random_floats(columns, -1, 1, 3);
  for (float& scale : scales) scale = std::ceil(scale * 16) / 16;
  for (float& value : x) value = std::round(value * 8) / 8;
  Workload work{.kernel = "quantised_matvec",
                .size = fmt::format("{} x {}", n, columns),
                .groups = {n},
                .buffers = {{"weights", weights}, {"scales", scales}, {"x", x}},
                .scalars = {{"blocks_per_row", blocks_per_row}}};
  for (std::size_t row = 0; row < n; ++row) {
    double sum = 0;
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t i = row * columns + column;
      sum += ((weights[i / 8] >> (i % 8 * 4) & 15) - 8.0) * scales[i / 32] * x[column];
    }
    work.expected.push_back(exactly(sum));
  }
  work.add_float_output("y");
  work.add_margin();
  return work;
}

Workload max_pool(std::uint32_t n) {
  constexpr std::int32_t depth = 64, window = 3, stride = 2, padding = 1;
  const auto in_side = static_cast<std::int32_t>(n);
  const std::int32_t out_side = (in_side + 2 * padding - window) / stride + 1;
  const std::int32_t count = depth * out_side * out_side;
  const Floats planes = random_floats(std::size_t{depth} * n * n, -1, 1, 1);
  Workload work{.kernel = "max_pool",
                .size = fmt::format("{0} x {1} x {1}", depth, n),
                .groups = {groups_for(count, 256)},
                .buffers = {{"planes", planes}},
                .scalars = {{"count", count},
                            {"in_side", in_side},
                            {"out_side", out_side},
                            {"window", window},
                            {"stride", stride},
                            {"padding", padding}}};
  // Repeating the edge gives the same maximum as leaving the padding out.
  const auto inside = [&](int index) { return std::clamp(index - padding, 0, in_side - 1); };
  for (int plane = 0; plane < depth; ++plane) {
    for (int y = 0; y < out_side; ++y) {
      for (int x = 0; x < out_side; ++x) {
        float best = -1;
        for (int k = 0; k < window * window; ++k) {
          const int row = plane * in_side + inside(y * stride + k / window);
          best = std::max(best, planes[row * in_side + inside(x * stride + k % window)]);
        }
        work.expected.push_back(exactly(best));
      }
    }
  }
  work.add_float_output("pooled");
  work.add_margin();
  return work;
}

Workload advect(std::uint32_t n) {
  constexpr float dt = 0.4F, fade = 0.99F;
  const auto side = static_cast<std::int32_t>(n);
  const Floats dye = random_floats(std::size_t{n} * n, 0, 1, 1);
  Floats velocity = random_floats(2 * dye.size(), -1, 1, 2);
  Workload work{.kernel = "advect",
                .size = fmt::format("{0} x {0}", n),
                .groups = {groups_for(n, 16), groups_for(n, 16)},
                .scalars = {{"n", side}, {"dt", dt}, {"fade", fade}}};
  const auto inside = [&](double index) {
    return std::clamp(static_cast<int>(index), 0, side - 1);
  };
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      // A vortex, beneath the noise.
      float* const flow = &velocity[std::size_t{2} * (y * side + x)];
      flow[0] += static_cast<float>(10 - 20.0 * y / side);
      flow[1] += static_cast<float>(20.0 * x / side - 10);
      const double u = x - double{dt} * flow[0], v = y - double{dt} * flow[1];
      const double left = std::floor(u), top = std::floor(v);
      const auto along = [&](double row) {
        const float* const cells = &dye[std::size_t{n} * inside(row)];
        return std::lerp(double{cells[inside(left)]}, double{cells[inside(left + 1)]}, u - left);
      };
      // The dye changes by at most 1 from cell to cell, so the error in the place carries over.
      // The two steps, each below 5, and the mixing add 24 roundings.
      work.expected.push_back(around(fade * std::lerp(along(top), along(top + 1), v - top),
                                     (std::abs(u) + std::abs(v) + 24) * rounding));
    }
  }
  work.buffers = {{"velocity", velocity}, {"dye", dye}};
  work.add_float_output("carried");
  work.add_margin();
  return work;
}

Workload life(std::uint32_t n) {
  Words cells = random_words(std::size_t{n} * n, 1);
  for (std::uint32_t& cell : cells) cell = cell % 3 == 0 ? 1 : 0;
  Workload work{.kernel = "life",
                .size = fmt::format("{0} x {0}", n),
                .groups = {groups_for(n, 16), groups_for(n, 16)},
                .buffers = {{"cells", cells}},
                .scalars = {{"n", n}}};
  const auto beside = [&](std::uint32_t i) { return std::array{(i + n - 1) % n, i, (i + 1) % n}; };
  for (std::uint32_t y = 0; y < n; ++y) {
    const std::array rows = beside(y);
    for (std::uint32_t x = 0; x < n; ++x) {
      std::uint32_t living = 0;
      for (const std::uint32_t column : beside(x)) {
        for (const std::uint32_t row : rows) living += cells[row * n + column];
      }
      work.expected.push_back(exactly(living == 3 ? 1 : living == 4 ? cells[y * n + x] : 0));
    }
  }
  work.add_word_output("next");
  work.add_margin();
  return work;
}

Workload skinning(std::uint32_t n) {
  constexpr std::size_t bone_count = 64;
  // Close to the identity, so that no blend of them shrinks a normal to nothing.
  Floats bones = random_floats(16 * bone_count, -0.2F, 0.2F, 1);
  for (std::size_t i = 0; i < bones.size(); ++i) bones[i] += i % 16 % 5 == 0 ? 1 : 0;
  const Floats rest = random_floats(std::size_t{8} * n, -1, 1, 2);
  const Floats weights = random_floats(std::size_t{4} * n, 0.05F, 0.45F, 3);
  // Vertices that are close in a mesh follow much the same bones.
  Words joints = random_words(weights.size(), 4);
  for (std::size_t i = 0; i < joints.size(); ++i)
    joints[i] = (i / 1024 + joints[i] % 6) % bone_count;
  Workload work{
      .kernel = "skinning",
      .size = std::to_string(n),
      .groups = {groups_for(n, 64)},
      .buffers = {{"rest", rest}, {"joints", joints}, {"weights", weights}, {"bones", bones}},
      .scalars = {{"n", n}}};
  for (std::size_t i = 0; i < n; ++i) {
    Sum position[4], normal[3];
    for (std::size_t k = 4 * i; k < 4 * i + 4; ++k) {
      for (std::size_t element = 0; element < 16; ++element) {
        const std::size_t column = element / 4, row = element % 4;
        const double factor = double{weights[k]} * bones[std::size_t{16} * joints[k] + element];
        position[row].add(column < 3 ? factor * rest[8 * i + column] : factor);
        if (row < 3 && column < 3) normal[row].add(factor * rest[8 * i + 4 + column]);
      }
    }
    for (const Sum& sum : position) work.expected.push_back(sum.result(2));
    double middle[3], spread = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [low, high] = normal[axis].result(2);
      middle[axis] = (low + high) / 2;
      spread += high - low;
    }
    // The direction turns by less than the spread over the length. Normalising has 9 roundings.
    const double length = std::hypot(middle[0], middle[1], middle[2]);
    for (const double part : middle) {
      work.expected.push_back(around(part / length, spread / length + 9 * rounding));
    }
    work.expected.push_back(exactly(0));
  }
  work.add_float_output("posed");
  work.add_margin();
  return work;
}

Workload sha256(std::uint32_t n) {
  const std::array initial = prime_root_bits<8>(2);
  const std::array constants = prime_root_bits<64>(3);
  const Words messages = random_words(std::size_t{8} * n, 1);
  Workload work{.kernel = "sha256",
                .size = std::to_string(n),
                .groups = {groups_for(n, 64)},
                .buffers = {{"messages", messages}},
                .scalars = {{"n", n}}};
  const auto rotations = [](std::uint32_t word, auto... bits) {
    return (std::rotr(word, bits) ^ ...);
  };
  for (std::size_t first = 0; first < messages.size(); first += 8) {
    std::array<std::uint32_t, 64> w{};
    std::copy_n(&messages[first], 8, w.begin());
    w[8] = 1U << 31;
    w[15] = 256;
    for (std::size_t i = 16; i < 64; ++i) {
      w[i] = w[i - 16] + (rotations(w[i - 15], 7, 18) ^ w[i - 15] >> 3) + w[i - 7] +
             (rotations(w[i - 2], 17, 19) ^ w[i - 2] >> 10);
    }
    std::array state = initial;
    for (std::size_t i = 0; i < 64; ++i) {
      const auto [a, b, c, d, e, f, g, h] = state;
      const std::uint32_t t1 =
          h + rotations(e, 6, 11, 25) + ((e & f) | (~e & g)) + constants[i] + w[i];
      const std::uint32_t t2 = rotations(a, 2, 13, 22) + ((a & b) | (c & (a | b)));
      state = {t1 + t2, a, b, c, d + t1, e, f, g};
    }
    for (std::size_t i = 0; i < 8; ++i) work.expected.push_back(exactly(initial[i] + state[i]));
  }
  work.add_word_output("digests");
  work.add_margin();
  return work;
}

Workload tone_map(std::uint32_t n) {
  constexpr float exposure = 0.6F;
  Floats light = random_floats(std::size_t{4} * n * n, -8, 4, 1);
  for (float& value : light) value = std::exp2(value);
  Workload work{.kernel = "tone_map",
                .size = fmt::format("{0} x {0}", n),
                .groups = {groups_for(n, 16), groups_for(n, 16)},
                .buffers = {{"light", light}},
                .scalars = {{"n", n}, {"exposure", exposure}}};
  // The filmic curve has 18 roundings, which the power shrinks to 8. The power adds up to 25, as a
  // logarithm, a product and an exponential, and the scaling 5.
  constexpr double error = 40 * rounding * 255;
  for (std::size_t first = 0; first < light.size(); first += 4) {
    Interval pixel = exactly(0xff000000);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const double x = double{exposure} * light[first + channel];
      const double linear = std::min(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 1.0);
      const double level =
          255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055);
      pixel.low += std::round(level - error) * (1 << 8 * channel);
      pixel.high += std::round(level + error) * (1 << 8 * channel);
    }
    work.expected.push_back(pixel);
  }
  work.add_word_output("display");
  work.add_margin();
  return work;
}

Workload fluid_density(std::uint32_t n) {
  constexpr float reach = 0.25F;
  const auto scale = static_cast<float>(315 / (64 * std::numbers::pi * std::pow(reach, 9)));
  const auto side = static_cast<std::int32_t>(std::ceil(std::cbrt(n / 4.0)));
  const auto index_of = [&](int x, int y, int z) { return (z * side + y) * side + x; };
  // Midway between the lines of a fine lattice, so that no rounding moves one to another cell.
  std::vector<std::vector<std::array<float, 3>>> cells(index_of(0, 0, side));
  const Words words = random_words(std::size_t{3} * n, 1);
  for (std::size_t first = 0; first < words.size(); first += 3) {
    std::array<float, 3> place{};
    int home[3];
    for (int axis = 0; axis < 3; ++axis) {
      const int line = static_cast<int>(words[first + axis] % (1024U * side));
      place[axis] = (static_cast<float>(line) + 0.5F) * reach / 1024;
      home[axis] = line / 1024;
    }
    cells[index_of(home[0], home[1], home[2])].push_back(place);
  }
  Floats positions;
  Words starts{0};
  for (const auto& cell : cells) {
    for (const auto& [x, y, z] : cell) positions.insert(positions.end(), {x, y, z, 1});
    starts.push_back(static_cast<std::uint32_t>(positions.size() / 4));
  }
  Workload work{.kernel = "fluid_density",
                .size = std::to_string(n),
                .groups = {groups_for(n, 128)},
                .buffers = {{"positions", positions}, {"starts", starts}},
                .scalars = {{"n", n}, {"side", side}, {"reach", reach}, {"scale", scale}}};
  for (std::size_t i = 0; i < positions.size(); i += 4) {
    // Only the same layer of cells and the two beside it can be in reach.
    const int layer = static_cast<int>(positions[i + 2] / reach);
    const std::size_t first = starts[index_of(0, 0, std::max(layer - 1, 0))];
    const std::size_t end = starts[index_of(0, 0, std::min(layer + 2, side))];
    Sum sum;
    for (std::size_t j = 4 * first; j < 4 * end; j += 4) {
      if (std::abs(positions[j + 1] - positions[i + 1]) >= reach) continue;
      double depth = reach * reach;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double offset = positions[j + axis] - positions[i + axis];
        depth -= offset * offset;
      }
      if (depth > 0) sum.add(scale * depth * depth * depth);
    }
    // On the lattice, floats hold each depth exactly. That leaves the three products.
    work.expected.push_back(sum.result(3));
  }
  work.add_float_output("density");
  work.add_margin();
  return work;
}

}  // namespace heddle::bench
