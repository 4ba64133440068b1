#pragma once

#include <heddle/runtime.hpp>

#include "tools/expect_error.hpp"
#include "tools/targets.hpp"

namespace heddle::test {

using Words = std::vector<std::uint32_t>;

/// A runtime of its own on one target. Any warning or error in its log fails the test, and that is
/// where the Vulkan validation layer's messages go.
class OnTarget : public testing::TestWithParam<Target> {
 protected:
  OnTarget();
  void TearDown() override { runtime.wait_idle(); }

  /// Compiles GLSL, given without its `#version` line, as the kernel "probe".
  [[nodiscard]] Kernel compile(const std::string& source,
                               const KernelConfiguration& configuration = {}) const;

  Runtime runtime;
  Device device;
};

/// first, first + 1, and so on.
Words counting(std::size_t count, std::uint32_t first = 0);

}  // namespace heddle::test

#define HEDDLE_ON_EVERY_TARGET(suite)                                                 \
  using suite = ::heddle::test::OnTarget;                                             \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::ValuesIn(::heddle::test::targets()), \
                           ::testing::PrintToStringParamName())
