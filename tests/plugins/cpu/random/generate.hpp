#pragma once

#include "program.hpp"

namespace heddle::random {

/// What a device can run, and how much. The defaults are the CPU's.
struct Limits {
  std::optional<std::uint32_t> subgroup_size;
  /// Vulkan does not promise that a barrier stops waiting for invocations that have returned.
  bool return_before_barrier = true;
  /// A driver may hand a value written out of bounds to a later read of the same place.
  bool read_after_dropped_write = true;
  bool clusters_and_quads = true;
  /// Where subgroups do not span rows, each row has to be a whole number of them.
  bool subgroups_span_rows = true;
  /// After one, a driver may give the invocations that left early a value from a later pass.
  bool divergent_do_loops = true;
  /// The others have only a few statements, and compile in a third of the time.
  std::uint32_t percent_large = 80;
};

/// A program that ends, and has one right result in whatever order its invocations run.
[[nodiscard]] Program generate(std::uint64_t seed, const Limits& limits = {});

}  // namespace heddle::random
