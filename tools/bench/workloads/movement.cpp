#include <fmt/core.h>

#include "bench/workloads/catalogue.hpp"

namespace heddle::bench {

Workload histogram(std::uint32_t n) {
  const Words values = random_words(n, 1);
  Words bins(256);
  Workload work{.kernel = "histogram",
                .size = std::to_string(n),
                .groups = {groups_for(n, 16384)},
                .buffers = {{"values", values}, {"bins", bins}},
                .scalars = {{"n", n}}};
  for (const std::uint32_t value : values) ++bins[value & 255];
  for (const std::uint32_t count : bins) work.expected.push_back(exactly(count));
  work.add_margin();
  return work;
}

Workload transpose(std::uint32_t n) {
  const std::size_t side = n;
  const Floats source = random_floats(side * side, -1, 1, 1);
  Workload work{.kernel = "transpose",
                .size = fmt::format("{0} x {0}", n),
                .groups = {n / 32, n / 32},
                .buffers = {{"source", source}},
                .scalars = {{"n", n}}};
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t column = 0; column < side; ++column) {
      work.expected.push_back(exactly(source[column * side + row]));
    }
  }
  work.add_float_output("turned");
  work.add_margin();
  return work;
}

Workload scan(std::uint32_t n) {
  const Words values = random_words(n, 1);
  Workload work{.kernel = "scan",
                .size = std::to_string(n),
                .groups = {groups_for(n, 256)},
                .buffers = {{"values", values}}};
  std::uint32_t sum = 0;
  for (std::uint32_t i = 0; i < n; ++i) {
    sum = values[i] + (i % 256 == 0 ? 0 : sum);
    work.expected.push_back(exactly(sum));
  }
  work.add_word_output("sums");
  return work;
}

}  // namespace heddle::bench
