// Puts a device to the test with a random program.
#pragma once

#include "launch.hpp"

namespace heddle::random {

using OpenDevice = std::shared_ptr<sdk::Device> (*)();

/// Compiles and runs the program in a process of its own, so that a crash or a hang is one more way
/// to fail. Gives nothing if it passes. Otherwise gives the fault, the configuration, and the
/// source after at most `shrink_attempts` more runs to shrink it.
[[nodiscard]] std::optional<std::string> find_fault(OpenDevice open, const Program& program,
                                                    const Buffers& expected,
                                                    const Configuration& configuration,
                                                    unsigned shrink_attempts);

/// The seeds in HEDDLE_RANDOM_SEEDS, which is "N" or "FIRST-LAST", or else the first `count`.
[[nodiscard]] std::vector<std::uint64_t> chosen_seeds(std::uint64_t count);

/// HEDDLE_RANDOM_SHRINK, or else plenty until a few failures have been shown.
[[nodiscard]] unsigned shrink_attempts(unsigned failures_so_far);

}  // namespace heddle::random
