#pragma once

#include <span>

#include "probes.hpp"

namespace heddle::cpu::checker {

/// Fills in a `debugPrintfEXT` format. `values` has the bits of each component of each argument.
/// A conversion that is unknown, or has no argument, stays as it is written.
[[nodiscard]] std::string format_message(std::string_view format,
                                         std::span<const PrintedType> arguments,
                                         std::span<const std::uint64_t> values);

}  // namespace heddle::cpu::checker
