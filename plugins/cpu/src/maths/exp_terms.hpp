// The numbers behind `exp`, which is both a function here and written out by the compiler.
#pragma once

#include <array>

namespace heddle::cpu::maths {

/// Adding it rounds a small number to a whole one, which then lies in the sum's low bits.
inline constexpr float rounding_shift = 0x1.8p23F;

/// Past this, `exp` is 0 or infinite.
inline constexpr float exp_reach = 128;

/// ln 2 in two parts. The first is short enough for its product with a whole number to be exact.
inline constexpr float ln2_high = 0x1.62e4p-1F;
inline constexpr float ln2_low = 0x1.7f7d1cp-20F;

/// (e^r - 1 - r) / r^2 for |r| <= ln 2 / 2, from the constant term up.
inline constexpr std::array exp_tail{0.49999994F, 0.16666521F, 0.041668266F, 0.008368676F,
                                     0.0013820743F};

}  // namespace heddle::cpu::maths
