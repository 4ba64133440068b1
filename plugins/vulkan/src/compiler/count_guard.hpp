// Vulkan leaves an indirect dispatch undefined if a count is past the device's limit. So a kernel
// of one invocation runs first, and the dispatch takes its counts from that.
#pragma once

#include "compiler/program.hpp"

namespace heddle::vulkan {

/// The guard's push constants. Its first slot holds the counts, from word `first_word`.
struct GuardScalars {
  sdk::Dim3 limit;
  std::uint32_t first_word;
};

/// What the guard writes to its second slot.
struct GuardedCounts {
  /// The counts, or zeros if any is 0 or past the limit.
  alignas(16) sdk::Dim3 safe;
  alignas(16) sdk::Dim3 read;
};

[[nodiscard]] Program count_guard_program();

}  // namespace heddle::vulkan
