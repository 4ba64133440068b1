#pragma once

#include <functional>

#include "program.hpp"

namespace heddle::random {

/// Whether a program, whose right result is given, still shows the fault.
using Fails = std::function<bool(const Program&, const Buffers& expected)>;

/// Removes and simplifies parts of a failing program for as long as it stays well defined and keeps
/// failing. It asks `fails` at most `attempts` times.
[[nodiscard]] Program shrink(Program program, const Fails& fails, unsigned attempts);

}  // namespace heddle::random
