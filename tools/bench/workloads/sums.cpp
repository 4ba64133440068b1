#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "bench/workloads/catalogue.hpp"
#include "bench/workloads/sum.hpp"

namespace heddle::bench {

Workload saxpy(std::uint32_t n) {
  constexpr float a = 1.7F;
  const Floats x = random_floats(n, -1, 1, 1), y = random_floats(n, -1, 1, 2);
  Workload work{.kernel = "saxpy",
                .size = std::to_string(n),
                .groups = {groups_for(n, 256)},
                .buffers = {{"x", x}, {"y", y}},
                .scalars = {{"n", n}, {"a", a}}};
  for (std::uint32_t i = 0; i < n; ++i) {
    Sum sum;
    sum.add(double{a} * x[i]);
    sum.add(y[i]);
    work.expected.push_back(sum.result(1));
  }
  work.add_margin();
  return work;
}

Workload nbody(std::uint32_t n) {
  Floats bodies = random_floats(std::size_t{4} * n, -1, 1, 1);
  for (std::size_t mass = 3; mass < bodies.size(); mass += 4) bodies[mass] += 1.5F;
  Workload work{.kernel = "nbody",
                .size = std::to_string(n),
                .groups = {groups_for(n, 256)},
                .buffers = {{"bodies", bodies}},
                .scalars = {{"n", n}}};
  for (std::size_t i = 0; i < bodies.size(); i += 4) {
    Sum pull[4];
    for (std::size_t j = 0; j < bodies.size(); j += 4) {
      double d[3], square = 0.01;
      for (int axis = 0; axis < 3; ++axis) {
        d[axis] = double{bodies[j + axis]} - bodies[i + axis];
        square += d[axis] * d[axis];
      }
      const double weight = bodies[j + 3] / (square * std::sqrt(square));
      for (int axis = 0; axis < 3; ++axis) pull[axis].add(d[axis] * weight);
    }
    // The inverse square root carries 3 roundings from its argument and 2 of its own, and is cubed.
    // Then come four products and the difference.
    for (const Sum& sum : pull) work.expected.push_back(sum.result(3 * (3 + 2) + 5));
  }
  work.add_float_output("pull");
  return work;
}

Workload matmul(std::uint32_t n) {
  const std::size_t side = n;
  const Floats a = random_floats(side * side, -1, 1, 1), b = random_floats(side * side, -1, 1, 2);
  Workload work{.kernel = "matmul",
                .size = fmt::format("{0} x {0}", n),
                .groups = {n / 16, n / 16},
                .buffers = {{"a", a}, {"b", b}},
                .scalars = {{"n", n}}};
  for (std::size_t row = 0; row < side; ++row) {
    std::vector<Sum> sums(side);
    for (std::size_t k = 0; k < side; ++k) {
      for (std::size_t column = 0; column < side; ++column) {
        sums[column].add(double{a[row * side + k]} * b[k * side + column]);
      }
    }
    for (const Sum& sum : sums) work.expected.push_back(sum.result(1));
  }
  work.add_float_output("c");
  work.add_margin();
  return work;
}

Workload blur(std::uint32_t n) {
  const auto side = static_cast<std::int32_t>(n);
  const Floats source = random_floats(std::size_t{n} * n, 0, 1, 1);
  Workload work{.kernel = "blur",
                .size = fmt::format("{0} x {0}", n),
                .groups = {groups_for(n, 16), groups_for(n, 16)},
                .buffers = {{"source", source}},
                .scalars = {{"n", side}}};
  const auto inside = [&](int index) -> std::size_t { return std::clamp(index, 0, side - 1); };
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      Sum sum;
      for (int dy = -2; dy <= 2; ++dy) {
        for (int dx = -2; dx <= 2; ++dx)
          sum.add(0.04 * source[inside(y + dy) * n + inside(x + dx)]);
      }
      work.expected.push_back(sum.result(2));
    }
  }
  work.add_float_output("blurred");
  work.add_margin();
  return work;
}

Workload reduce(std::uint32_t n) {
  // With 14 bits after the point, a float holds every sum of up to 512 of them exactly.
  Floats values = random_floats(n, -1, 1, 1);
  for (float& value : values) value = std::round(value * 0x1p14F) * 0x1p-14F;
  Workload work{.kernel = "reduce",
                .size = std::to_string(n),
                .groups = {groups_for(n, 512)},
                .buffers = {{"values", values}},
                .scalars = {{"n", n}}};
  for (std::uint32_t first = 0; first < n; first += 512) {
    double sum = 0;
    for (std::uint32_t i = first; i < std::min(first + 512, n); ++i) sum += values[i];
    work.expected.push_back(exactly(sum));
  }
  work.add_float_output("sums");
  work.add_margin();
  return work;
}

Workload spmv(std::uint32_t n) {
  constexpr std::uint32_t fewest = 4, most = 28, band = 4096;
  Words starts{0};
  for (const std::uint32_t word : random_words(n, 1)) {
    starts.push_back(starts.back() + fewest + word % (most - fewest + 1));
  }
  Words columns = random_words(starts.back(), 2);
  const Floats weights = random_floats(starts.back(), -1, 1, 3), x = random_floats(n, -1, 1, 4);
  Workload work{.kernel = "spmv",
                .size = fmt::format("{} rows", n),
                .groups = {groups_for(n, 128)},
                .scalars = {{"n", n}}};
  for (std::uint32_t row = 0; row < n; ++row) {
    const std::uint32_t first = row - std::min(row, band), end = std::min(row + band + 1, n);
    Sum sum;
    for (std::uint32_t k = starts[row]; k < starts[row + 1]; ++k) {
      columns[k] = first + columns[k] % (end - first);
      sum.add(double{weights[k]} * x[columns[k]]);
    }
    work.expected.push_back(sum.result(1));
  }
  work.buffers = {{"starts", starts}, {"columns", columns}, {"weights", weights}, {"x", x}};
  work.add_float_output("y");
  work.add_margin();
  return work;
}

}  // namespace heddle::bench
