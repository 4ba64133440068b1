// The maths functions that emitted code calls.
//
// Each has the symbol "heddle_maths_<name>" and takes and returns, by the C calling convention, one
// full register of floats for the instruction set in use: a plain `float` for `Isa::scalar`. GLSL
// defines them for 16- and 32-bit floats only, and the compiler widens the former.
#pragma once

#include <string_view>

#include "isa.hpp"

namespace heddle::cpu::maths {

inline constexpr std::string_view symbol_prefix = "heddle_maths_";

/// The address of a function, or null. Unary: sin, cos, tan, asin, acos, atan, sinh, cosh, tanh,
/// asinh, acosh, atanh, exp, exp2, log, log2. Binary: atan2(y, x), pow(x, y).
[[nodiscard]] void* find_function(Isa isa, std::string_view name);

}  // namespace heddle::cpu::maths
