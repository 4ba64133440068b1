#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace heddle::cpu {

/// The instruction set that a strategy emits. The x86 ones are the x86-64 levels v2, v3 and v4, so
/// `avx2` includes FMA, F16C and BMI2, and `avx512` is F, BW, CD, DQ and VL. `neon` is that of
/// ARMv8.0. `scalar` runs one lane at a time on the architecture's baseline.
enum class Isa : std::uint8_t { scalar, sse42, avx2, avx512, neon };

inline constexpr std::array all_isas{Isa::scalar, Isa::sse42, Isa::avx2, Isa::avx512, Isa::neon};

/// Whether a processor with `isa` also has `part`. Those of two architectures have no order.
constexpr bool includes(Isa isa, Isa part) {
  return part == Isa::scalar || part == isa || (isa != Isa::neon && part < isa);
}

/// Whether it has instructions for fused multiply-add, and for converting halves.
constexpr bool has_fma_and_halves(Isa isa) { return includes(isa, Isa::avx2) || isa == Isa::neon; }

/// As users write it in the `isa` setting.
constexpr std::string_view name(Isa isa) {
  switch (isa) {
    case Isa::scalar: return "scalar";
    case Isa::sse42: return "sse4.2";
    case Isa::avx2: return "avx2";
    case Isa::avx512: return "avx512";
    case Isa::neon: return "neon";
  }
  return {};
}

/// The number of 32-bit lanes in one register.
constexpr std::uint32_t register_lanes(Isa isa) {
  switch (isa) {
    case Isa::scalar: return 1;
    case Isa::sse42:
    case Isa::neon: return 4;
    case Isa::avx2: return 8;
    case Isa::avx512: return 16;
  }
  return 1;
}

}  // namespace heddle::cpu
