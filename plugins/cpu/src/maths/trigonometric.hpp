// xsimd's sine, cosine and tangent pick a reduction by the largest lane, so a lane's result would
// vary with its neighbours, and its `atan2` is NaN at zeros and infinities.
#pragma once

#include <cmath>
#include <numbers>

#include "maths/lanes.hpp"

namespace heddle::cpu::maths::lanes {

/// Up to here `reduce` is accurate, even next to a multiple of pi / 2.
inline constexpr float largest_reduced_angle = 0x1p19F;

/// An angle as `rest` plus a number of quarter turns, which is in the low bits of `quarters`.
struct Angle {
  Floats rest;  ///< Within 1.03 pi / 4 of 0.
  Ints quarters;
};

inline Angle reduce(Floats x) {
  const Floats shifted = fma(x, Floats(2 * std::numbers::inv_pi_v<float>), Floats(rounding_shift));
  const Floats n = shifted - rounding_shift;
  if constexpr (has_fma) {
    const Floats rest = fnma(n, Floats(-0x1.777a5cp-25F), fnma(n, Floats(0x1.921fb6p0F), x));
    return {fnma(n, Floats(-0x1.ee59dap-50F), rest), to_bits(shifted)};
  } else {
    const auto subtract = [](Doubles angle, Doubles turns) {
      return angle - turns * 0x1.921fb544p0 - turns * 0x1.0b4611a626331p-34;
    };
    return {in_double(subtract, x, n), to_bits(shifted)};
  }
}

inline auto is_odd(Ints quarters) {
  return from_bits((quarters << 31) | to_bits(Floats(1))) < 0.0F;
}

inline Floats sine(Floats r, Ints quarters) {
  const Floats square = r * r;
  const Floats sin_r =
      fma(polynomial(square, -0.16666652F, 0.008332013F, -0.00019495431F), square * r, r);
  const Floats cos_r = fma(polynomial(square, -0.5F, 0.04166664F, -0.0013887127F, 2.4411447e-05F),
                           square, Floats(1));
  return select(is_odd(quarters), cos_r, sin_r) ^ bitofsign(from_bits(quarters << 30));
}

[[gnu::noinline, gnu::cold]] inline Floats replace_huge(Floats x, Floats result,
                                                        float (*exact)(float)) {
  const auto angles = std::bit_cast<std::array<float, Floats::size>>(x);
  auto results = std::bit_cast<std::array<float, Floats::size>>(result);
  for (std::size_t i = 0; i < angles.size(); ++i) {
    if (std::fabs(angles[i]) > largest_reduced_angle) results[i] = exact(angles[i]);
  }
  return std::bit_cast<Floats>(results);
}

/// Huge angles are rare and need hundreds of bits of pi, so those lanes go to the C library.
inline Floats mend_huge(Floats x, Floats result, float (*exact)(float)) {
  return any(abs(x) > Floats(largest_reduced_angle)) ? replace_huge(x, result, exact) : result;
}

inline Floats sin(Floats x) {
  const auto [rest, quarters] = reduce(abs(x));
  return mend_huge(x, sine(rest, quarters) ^ bitofsign(x), ::sinf);
}

inline Floats cos(Floats x) {
  const auto [rest, quarters] = reduce(abs(x));
  return mend_huge(x, sine(rest, quarters + 1), ::cosf);
}

inline Floats tan(Floats x) {
  const auto [r, quarters] = reduce(abs(x));
  const Floats square = r * r;
  const Floats tan_r = fma(polynomial(square, 0.3333336F, 0.1333227F, 0.05410453F, 0.02105196F,
                                      0.011431244F, -0.00066247705F, 0.004745361F),
                           square * r, r);
  return mend_huge(x, select(is_odd(quarters), -1.0F / tan_r, tan_r) ^ bitofsign(x), ::tanf);
}

inline Floats asin(Floats x) { return xsimd::asin(x); }
inline Floats acos(Floats x) { return xsimd::acos(x); }

/// The angle of a slope from 0 to 1, or its complement where the slope is `steep`'s reciprocal.
inline Floats first_quadrant_angle(Floats slope, Floats::batch_bool_type steep) {
  const Floats square = slope * slope;
  const Floats angle = fma(polynomial(square, -0.33333153F, 0.19993769F, -0.14211024F, 0.10665893F,
                                      -0.075519934F, 0.043209426F, -0.01636652F, 0.0029203598F),
                           square * slope, slope);
  return select(steep, std::numbers::pi_v<float> / 2 - angle, angle);
}

inline Floats atan(Floats x) {
  const Floats slope = abs(x);
  const auto steep = slope > Floats(1);
  return first_quadrant_angle(select(steep, 1.0F / slope, slope), steep) ^ bitofsign(x);
}

/// GLSL leaves the origin undefined. It follows C.
inline Floats atan2(Floats y, Floats x) {
  const Floats rise = abs(y);
  const Floats run = abs(x);
  const auto steep = rise > run;
  // Equal sides may be two zeros or two infinities, whose quotient is NaN.
  const Floats slope = select(rise == run, select(run == Floats(0), Floats(0), Floats(1)),
                              select(steep, run, rise) / select(steep, rise, run));
  const Floats angle = first_quadrant_angle(slope, steep);
  const auto leftward = (bitofsign(x) | Floats(1)) < Floats(0);
  return select(leftward, std::numbers::pi_v<float> - angle, angle) ^ bitofsign(y);
}

}  // namespace heddle::cpu::maths::lanes
