#include <algorithm>
#include <numeric>

#include "bench/workloads/catalogue.hpp"

namespace heddle::bench {
namespace {

Workload from_words(std::string name, const Words& input, const Words& output) {
  Workload work{.kernel = std::move(name),
                .size = std::to_string(input.size()),
                .buffers = {{"input", input}}};
  work.expected.reserve(output.size());
  for (const std::uint32_t word : output) work.expected.push_back(exactly(word));
  work.add_word_output("output");
  return work;
}

}  // namespace

Workload whole_sum(std::uint32_t n) {
  // Ones and zeros, whose sum a float holds exactly in any order.
  Floats values = random_floats(n, 0, 1, 1);
  for (float& value : values) value = value < 0.5F ? 0 : 1;
  Workload work{.kernel = "reduce", .size = std::to_string(n), .buffers = {{"input", values}}};
  work.expected = {exactly(std::accumulate(values.begin(), values.end(), 0.0))};
  work.add_float_output("output");
  return work;
}

Workload running_sums(std::uint32_t n) {
  const Words values = random_words(n, 1);
  Words sums(n);
  std::partial_sum(values.begin(), values.end(), sums.begin());
  return from_words("scan", values, sums);
}

Workload sorted_words(std::uint32_t n) {
  const Words values = random_words(n, 1);
  Words sorted = values;
  std::ranges::sort(sorted);
  return from_words("sort", values, sorted);
}

}  // namespace heddle::bench
