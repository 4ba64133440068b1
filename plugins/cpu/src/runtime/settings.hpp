#pragma once

#include <heddle/sdk/values.hpp>

#include "isa.hpp"

namespace heddle::cpu {

inline constexpr std::uint32_t max_threads = 4096;

/// The settings that affect a kernel's code. Both the backend's options and a kernel's give them.
struct CodeSettings {
  Isa isa = Isa::scalar;
  bool check_bounds = true;
};

// These throw `sdk::Error` for a wrong value, with a reason that starts with the option's name.

/// Applies `isa`, which can only lower the instruction set, and `bounds`.
[[nodiscard]] CodeSettings apply_options(CodeSettings settings, const sdk::Pairs& options);

/// The `threads` option. Without it, or with 0, one for each usable core.
[[nodiscard]] std::uint32_t thread_count(const sdk::Pairs& options);

}  // namespace heddle::cpu
