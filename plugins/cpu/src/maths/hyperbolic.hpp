#pragma once

#include "maths/exponential.hpp"

namespace heddle::cpu::maths::lanes {

/// e^x / 2 for x >= 0. It stays finite a little beyond where e^x does.
inline Floats half_exp(Floats x) { return split_exp(clamp(x, 0, 128)).any(-1); }

inline Floats cosh(Floats x) {
  const Floats half = half_exp(abs(x));
  return half + 0.25F / half;
}

inline Floats sinh(Floats x) {
  const Floats size = abs(x);
  const Floats square = x * x;
  // Below 1, where the difference would cancel.
  const Floats small =
      fma(polynomial(square, 0.16666716F, 0.008330274F, 0.00020372833F), square * size, size);
  const Floats half = half_exp(size);
  return select(size < Floats(1), small, half - 0.25F / half) ^ bitofsign(x);
}

inline Floats tanh(Floats x) {
  const Floats size = abs(x);
  const Floats square = x * x;
  // Below 5/8, where the difference would cancel. It also carries NaN through.
  const Floats small =
      fma(polynomial(square, -0.3333328F, 0.13331409F, -0.053736918F, 0.020629836F, -0.005694468F),
          square * size, size);
  const Floats large = 1.0F - 2.0F / (split_exp(min(size + size, Floats(32))).normal() + 1.0F);
  return select(size >= Floats(0.625F), large, small) ^ bitofsign(x);
}

inline Floats asinh(Floats x) {
  const Floats size = abs(x);
  const Floats square = x * x;
  // Past this the result is log(2 x) to the last bit, and the square may overflow.
  const auto large = size > Floats(0x1p24F);
  const Floats logarithm = log1p(select(large, size, size + square / (1.0F + sqrt(square + 1.0F))));
  return select(large, logarithm + std::numbers::ln2_v<float>, logarithm) ^ bitofsign(x);
}

inline Floats acosh(Floats x) {
  return select(x < Floats(1), Floats(not_a_number), xsimd::acosh(x));
}

inline Floats atanh(Floats x) { return xsimd::atanh(x); }

}  // namespace heddle::cpu::maths::lanes
