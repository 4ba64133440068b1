#pragma once

#include "module.hpp"

namespace heddle::sdk::shader {

/// Mends the wrong instructions that glslang writes for correct source, whose meaning is plain:
/// - a conversion from a type to itself, for `float16_t(x)` with only 16-bit storage enabled;
/// - an atomic with an operand of the other signedness, for HLSL's `bytes.InterlockedAdd(0, 1)`;
/// - a counter with no offset, for an HLSL function that takes a `RWStructuredBuffer`;
/// - a `uint8_t` or `uint16_t` index that is not widened, so that SPIR-V would take it as signed;
/// - a missing capability for 8- or 16-bit arithmetic.
[[nodiscard]] Module repair(Module module);

}  // namespace heddle::sdk::shader
