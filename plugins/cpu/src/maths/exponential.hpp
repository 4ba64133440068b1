// Each polynomial here and in the neighbouring headers is a minimax fit for relative error, over
// the range given beside it. xsimd's own versions of these functions lose denormals, overflow
// early, or are far off, as its `pow` is.
#pragma once

#include <numbers>

#include "maths/lanes.hpp"

namespace heddle::cpu::maths::lanes {

/// `value` times 2^`exponent`, where that is a normal number. Only the exponent's low bits count.
inline Floats scale_normal(Floats value, Ints exponent) {
  return from_bits(to_bits(value) + (exponent << mantissa_bits));
}

/// The same for exponents from -252 to 254, with overflow and gradual underflow.
inline Floats scale(Floats value, Ints exponent) {
  const Ints half = exponent >> 1;
  return value * scale_normal(Floats(1), half) * scale_normal(Floats(1), exponent - half);
}

/// A power, as `value` times 2 to the whole number that `shifted` holds above `rounding_shift`.
struct Power {
  Floats value;
  Floats shifted;

  [[nodiscard]] Floats normal() const { return scale_normal(value, to_bits(shifted)); }
  [[nodiscard]] Floats any(int extra_exponent = 0) const {
    return scale(value, to_bits(shifted) - to_bits(Floats(rounding_shift)) + extra_exponent);
  }
};

inline Power split_exp(Floats x) {
  const Floats shifted = fma(x, Floats(std::numbers::log2e_v<float>), Floats(rounding_shift));
  const Floats n = shifted - rounding_shift;
  const Floats r = fnma(n, Floats(ln2_low), fnma(n, Floats(ln2_high), x));
  const auto [c0, c1, c2, c3, c4] = exp_tail;
  const Floats tail = polynomial(r, c0, c1, c2, c3, c4);
  return {fma(tail, r * r, r) + 1.0F, shifted};
}

inline Power split_exp2(Floats x) {
  const Floats shifted = x + rounding_shift;
  const Floats r = x - (shifted - rounding_shift);
  // |r| <= 1/2
  const Floats tail = polynomial(r, 0.6931472F, 0.24022648F, 0.055503596F, 0.009618499F,
                                 0.001339097F, 0.0001532931F);
  return {fma(tail, r, Floats(1)), shifted};
}

inline Floats exp(Floats x) {
  if (all(abs(x) < Floats(86))) [[likely]]
    return split_exp(x).normal();
  return split_exp(clamp(x, -exp_reach, exp_reach)).any();
}

inline Floats exp2(Floats x) {
  if (all(abs(x) < Floats(124))) [[likely]]
    return split_exp2(x).normal();
  return split_exp2(clamp(x, -192, 192)).any();
}

/// A number as (1 + `offset`) times 2^`exponent`, with 1 + `offset` between sqrt(1/2) and sqrt(2).
struct Factors {
  Floats offset;
  Floats exponent;
};

inline Factors factor_normal(Floats x) {
  const Ints exponent = (to_bits(x) - to_bits(Floats(0.70710678F))) >> mantissa_bits;
  return {from_bits(to_bits(x) - (exponent << mantissa_bits)) - 1.0F, to_float(exponent)};
}

inline bool all_positive_normal(Floats x) {
  return all((x >= Floats(std::numeric_limits<float>::min())) & (x < Floats(infinity)));
}

/// Gives zero, infinity, NaN and negative numbers the exponent that is also their logarithm.
inline Factors factor(Floats x) {
  if (all_positive_normal(x)) [[likely]]
    return factor_normal(x);
  const auto tiny = x < Floats(std::numeric_limits<float>::min());
  const auto [offset, exponent] = factor_normal(select(tiny, x * 0x1p23F, x));
  const Floats special =
      select(x == Floats(0), Floats(-infinity), select(x > Floats(0), x, Floats(not_a_number)));
  return {offset, select((x > Floats(0)) & (x < Floats(infinity)),
                         select(tiny, exponent - 23.0F, exponent), special)};
}

inline Floats log(Floats x) {
  const auto [r, exponent] = factor(x);
  const Floats tail = polynomial(r, -0.4999999F, 0.33333948F, -0.25001785F, 0.19962157F,
                                 -0.1657003F, 0.14916763F, -0.14309868F, 0.087405376F);
  return fma(exponent, Floats(std::numbers::ln2_v<float>), fma(tail, r * r, r));
}

inline Floats log2(Floats x) {
  const auto [r, exponent] = factor(x);
  const Floats ratio = polynomial(r, 1.442695F, -0.7213474F, 0.480909F, -0.36070052F, 0.28795245F,
                                  -0.23901615F, 0.21549211F, -0.20678112F, 0.12580463F);
  return fma(ratio, r, exponent);
}

/// 2^(y log2 x), for x >= 0. The product multiplies the logarithm's error by up to 128, so it is
/// all done in double precision. Results that a float holds exactly, such as 3^2, then come out so.
inline Floats positive_pow(Floats x, Floats y) {
  const auto [offset, exponent] = factor(x);
  const auto compute = [](Doubles r, Doubles whole, Doubles factor) {
    const Doubles ratio = polynomial(r, 1.4426950409393595, -0.7213475252130803, 0.480898320723435,
                                     -0.3606728005655128, 0.2885406440477587, -0.2405041736019111,
                                     0.20609624190199263, -0.17904695072505242, 0.15900167462503803,
                                     -0.15698242416142513, 0.1548567448526162, -0.0863448239891094);
    const Doubles power = clamp(factor * fma(ratio, r, whole), -192, 192);
    // The sum's low bits are the exponent field of the nearest power of two.
    constexpr double shift = 0x1.8p52 + 1023;
    const Doubles shifted = power + shift;
    const Doubles rest = power - (shifted - shift);
    return std::bit_cast<Doubles>(std::bit_cast<xsimd::batch<std::uint64_t>>(shifted) << 52) *
           polynomial(rest, 1.0, 0.6931472028559711, 0.24022647913499098, 0.05550332469693784,
                      0.00961843736641657, 0.001339887486666194, 0.00015353360630864616);
  };
  return in_double(compute, offset, exponent, y);
}

/// GLSL leaves x < 0, and x = 0 with y <= 0, undefined. They follow C.
inline Floats pow(Floats x, Floats y) {
  const Floats base = abs(x);
  const Floats magnitude = positive_pow(base, y);
  if (all((x > Floats(0)) & (x + abs(y) < Floats(infinity)))) [[likely]]
    return magnitude;

  const auto whole = nearbyint(y) == y;
  const auto odd = whole & ~(nearbyint(y * 0.5F) * 2.0F == y);
  const auto complex = (x < Floats(0)) & (base < Floats(infinity)) & ~whole;
  const auto one =
      (y == Floats(0)) | (x == Floats(1)) | ((base == Floats(1)) & (abs(y) == Floats(infinity)));
  const Floats result = magnitude ^ select(odd, bitofsign(x), Floats(0));
  return select(one, Floats(1), select(complex, Floats(not_a_number), result));
}

}  // namespace heddle::cpu::maths::lanes
