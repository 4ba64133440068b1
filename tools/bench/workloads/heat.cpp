#include <fmt/core.h>

#include "bench/workloads/catalogue.hpp"

namespace heddle::bench {

Workload heat_steps(std::uint32_t n) {
  constexpr std::uint32_t steps = 40;
  const std::size_t side = n;
  Floats now = random_floats(side * side, 0, 1, 1);
  Workload work{.kernel = "heat",
                .size = fmt::format("{0} x {0} x {1}", n, steps),
                .launches = steps,
                .buffers = {{"field", now}},
                .scalars = {{"n", n}}};
  Floats next = now;
  for (std::uint32_t step = 0; step < steps; ++step, now.swap(next)) {
    for (std::size_t row = 1; row + 1 < side; ++row) {
      for (std::size_t i = row * side + 1; i + 1 < (row + 1) * side; ++i) {
        next[i] = 0.2F * (now[i] + now[i - side] + now[i + side] + now[i - 1] + now[i + 1]);
      }
    }
  }
  // A step averages the earlier errors, and adds five roundings here and five on the device.
  work.expected.reserve(now.size());
  for (const float value : now) work.expected.push_back(around(value, steps * 10 * rounding));
  return work;
}

}  // namespace heddle::bench
