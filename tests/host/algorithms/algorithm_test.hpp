#pragma once

#include <random>

#include <heddle/heddle.hpp>

#include "kernels/on_target.hpp"

namespace heddle::test {

/// The CPU's primitives, Vulkan, and the GLSL on the CPU, which `auto` gives since not every one of
/// its devices has primitives.
inline std::vector<Target> algorithm_targets() {
  std::vector<Target> all{targets().front()};
  if (targets().back().backend != all.front().backend) {
    all.push_back(targets().back());
    all.push_back({"mixed", "vulkan", "auto", "validation", "true"});
  }
  return all;
}

/// Around the ends of tiles, stretches and blocks.
inline constexpr std::array<std::size_t, 8> lengths{0, 1, 3, 255, 1281, 2560, 2561, 70'001};

template <class T>
std::vector<T> random_numbers(std::size_t count, std::int64_t least, std::int64_t most) {
  std::mt19937_64 random(count);
  std::vector<T> numbers(count);
  for (T& number : numbers) {
    number = static_cast<T>(std::uniform_int_distribution(least, most)(random));
  }
  return numbers;
}

}  // namespace heddle::test

#define HEDDLE_ALGORITHM_SUITE(suite)                                         \
  using suite = ::heddle::test::OnTarget;                                     \
  INSTANTIATE_TEST_SUITE_P(On, suite, testing::ValuesIn(algorithm_targets()), \
                           testing::PrintToStringParamName())
