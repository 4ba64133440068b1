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

namespace heddle::cpu::maths::lanes {

using Floats = xsimd::batch<float>;
using Ints = xsimd::batch<std::int32_t>;
using Doubles = xsimd::batch<double>;

inline constexpr bool has_fma = XSIMD_WITH_FMA3_AVX2;
inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr int mantissa_bits = 23;

/// Adding it rounds a small number to a whole one, which then lies in the sum's low bits.
inline constexpr float rounding_shift = 0x1.8p23F;

inline Ints to_bits(Floats x) { return std::bit_cast<Ints>(x); }
inline Floats from_bits(Ints bits) { return std::bit_cast<Floats>(bits); }

#if XSIMD_WITH_AVX512F
// xsimd 8 multiplies and then adds here, which is slower and too coarse to reduce an angle.
inline Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
inline Floats fnma(Floats a, Floats b, Floats c) { return _mm512_fnmadd_ps(a, b, c); }
inline Doubles fma(Doubles a, Doubles b, Doubles c) { return _mm512_fmadd_pd(a, b, c); }
#endif

/// Keeps NaN, which the minimum and maximum instructions do for one order of operands only.
template <class Batch>
Batch clamp(Batch x, typename Batch::value_type low, typename Batch::value_type high) {
  return select(x < Batch(low), Batch(low), select(x > Batch(high), Batch(high), x));
}

/// c0 + c1 x + c2 x^2 and so on. The odd and even terms make two chains, which halves the latency.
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

/// Calls `function` on the low halves of its arguments as doubles, then on the high halves.
template <class Function, class... Arguments>
Floats in_double(Function function, Arguments... arguments) {
  using Half = float __attribute__((vector_size(sizeof(Floats) / 2)));
  using Halves = std::array<Half, 2>;
  const auto compute = [&](std::size_t half) {
    const Doubles result = function(Doubles(__builtin_convertvector(
        std::bit_cast<Halves>(arguments)[half], Doubles::register_type))...);
    return __builtin_convertvector(result.data, Half);
  };
  return std::bit_cast<Floats>(Halves{compute(0), compute(1)});
}

}  // namespace heddle::cpu::maths::lanes
