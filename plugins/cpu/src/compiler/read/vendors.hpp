// Arithmetic from vendors' extensions, which shaders tuned for one GPU use.
#pragma once

#include <spirv/unified1/spirv.hpp>

#include "compiler/read/number.hpp"

namespace heddle::cpu::reader {

/// One component of an instruction of SPV_AMD_shader_trinary_minmax.
Number amd_trinary(std::uint32_t function, const Numbers& arguments);

/// The face of a cube that a direction points at, and its two coordinates on that face.
Numbers amd_cube_face(const Numbers& direction);

/// One component of an instruction of SPV_INTEL_shader_integer_functions2 with two operands.
Number intel_integer(spv::Op opcode, Number x, Number y);

}  // namespace heddle::cpu::reader
