// Measures a module that has one entry point against the limits, in one pass over each function.
#pragma once

#include "module.hpp"

namespace heddle::sdk::shader {

/// Refuses recursion, and types, nesting and inlined code past the limits. The module need not be
/// valid: this comes before the validator, which such input would keep busy for minutes.
void check_complexity(const Module& module);

/// Refuses empty arrays and too much private memory, and gives the bytes of shared memory. The
/// module has no specialisation constants.
[[nodiscard]] std::uint64_t check_memory(const Module& module);

}  // namespace heddle::sdk::shader
