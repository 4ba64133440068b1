// One register of the instruction set that the including file is compiled for.
//
// The functions built on these types give each lane a result that depends on that lane alone, since
// its neighbours are other invocations, or inactive. A branch on `any` or `all` only skips work.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include <xsimd/xsimd.hpp>

#include "maths/exp_terms.hpp"

#if XSIMD_WITH_NEON64
// xsimd refines estimates here, as 32-bit Arm must, and they fail at the ends of the range.
// Replacing its kernels also mends the functions that it builds on them, such as `asin`.
namespace xsimd::kernel {

template <>
inline batch<float, neon64> div(const batch<float, neon64>& a, const batch<float, neon64>& b,
                                requires_arch<neon>) noexcept {
  return vdivq_f32(a, b);
}

template <>
inline batch<float, neon64> sqrt(const batch<float, neon64>& x, requires_arch<neon>) noexcept {
  return vsqrtq_f32(x);
}

}  // namespace xsimd::kernel
#endif

namespace heddle::cpu::maths::lanes {

using Floats = xsimd::batch<float>;
using Ints = xsimd::batch<std::int32_t>;
using Doubles = xsimd::batch<double>;

inline constexpr bool has_fma = XSIMD_WITH_FMA3_AVX2 + XSIMD_WITH_NEON64 != 0;
inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr int mantissa_bits = 23;

inline Ints to_bits(Floats x) { return std::bit_cast<Ints>(x); }
inline Floats from_bits(Ints bits) { return std::bit_cast<Floats>(bits); }

#if XSIMD_WITH_AVX512F
// xsimd 8 multiplies and then adds here, which is slower and too coarse to reduce an angle.
inline Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
inline Floats fnma(Floats a, Floats b, Floats c) { return _mm512_fnmadd_ps(a, b, c); }
inline Doubles fma(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }
#elif XSIMD_WITH_NEON64
// Here it fuses all but this one.
inline Floats fnma(Floats a, Floats b, Floats c) { return vfmsq_f32(c, a, b); }
#endif

/// Keeps NaN, which the minimum and maximum instructions do for one order of operands only.
template <class Batch>
Batch clamp(Batch x, typename Batch::value_type low, typename Batch::value_type high) {
  return select(x < Batch(low), Batch(low), select(x > Batch(high), Batch(high), x));
}

/// c0 + c1 x + c2 x^2 and so on. Taking terms in pairs halves the chain of dependent steps.
template <class Batch, class... Rest>
Batch polynomial(Batch x, typename Batch::value_type c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return Batch(c0);
  } else if constexpr (sizeof...(rest) < 4) {
    return fma(polynomial(x, rest...), x, Batch(c0));
  } else {
    return [&](auto c1, auto... higher) {
      return fma(polynomial(x, higher...), x * x, fma(Batch(c1), x, Batch(c0)));
    }(rest...);
  }
}

// xsimd has no conversion that changes the number of lanes.
#if XSIMD_WITH_AVX512F
inline Doubles widen_low(Floats x) { return _mm512_cvtps_pd(_mm512_castps512_ps256(x)); }
inline Doubles widen_high(Floats x) { return _mm512_cvtps_pd(_mm512_extractf32x8_ps(x, 1)); }
inline Floats narrow(Doubles low, Doubles high) {
  return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(low)), _mm512_cvtpd_ps(high), 1);
}
#elif XSIMD_WITH_AVX
inline Doubles widen_low(Floats x) { return _mm256_cvtps_pd(_mm256_castps256_ps128(x)); }
inline Doubles widen_high(Floats x) { return _mm256_cvtps_pd(_mm256_extractf128_ps(x, 1)); }
inline Floats narrow(Doubles low, Doubles high) {
  return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
}
#elif XSIMD_WITH_NEON64
inline Doubles widen_low(Floats x) { return vcvt_f64_f32(vget_low_f32(x)); }
inline Doubles widen_high(Floats x) { return vcvt_high_f64_f32(x); }
inline Floats narrow(Doubles low, Doubles high) {
  return vcvt_high_f32_f64(vcvt_f32_f64(low), high);
}
#else
inline Doubles widen_low(Floats x) { return _mm_cvtps_pd(x); }
inline Doubles widen_high(Floats x) { return _mm_cvtps_pd(_mm_movehl_ps(x, x)); }
inline Floats narrow(Doubles low, Doubles high) {
  return _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
}
#endif

/// Calls `function` on each half of its arguments, as doubles.
template <class Function, class... Arguments>
Floats in_double(Function function, Arguments... arguments) {
  return narrow(function(widen_low(arguments)...), function(widen_high(arguments)...));
}

}  // namespace heddle::cpu::maths::lanes
