#pragma once

#include <map>

#include "arithmetic.hpp"

namespace heddle::random {

struct Evaluation {
  Buffers buffers;
  /// How often each kind of statement ran in all of a workgroup's invocations, and in only some.
  std::map<Kind, std::uint64_t> converged;
  std::map<Kind, std::uint64_t> diverged;
  std::uint64_t accesses_out_of_bounds = 0;
  /// Whether one of those was 4 GiB or more away, where Vulkan promises nothing.
  bool strays_far = false;
};

/// Runs each workgroup in lockstep, on the tree itself. Throws `Undefined` for a race, a divergent
/// barrier, a read of something unset, an index outside a fixed array, or a runaway loop.
[[nodiscard]] Evaluation evaluate(const Program& program);

}  // namespace heddle::random
