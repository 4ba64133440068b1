// The readers of instructions that do not change the flow of control. Each handles one family, and
// says whether the instruction belongs to it.
#pragma once

#include "compiler/read/context.hpp"

namespace heddle::cpu::reader {

bool read_access(Context& context, Instruction instruction);
bool read_composite(Context& context, Instruction instruction);
bool read_arithmetic(Context& context, Instruction instruction);
bool read_linear_algebra(Context& context, Instruction instruction);
bool read_extended(Context& context, Instruction instruction);
bool read_subgroup(Context& context, Instruction instruction);
bool read_atomic(Context& context, Instruction instruction);

/// What an atomic instruction combines its operand with; nothing for any other.
std::optional<ir::Op> atomic_operation(spv::Op opcode);

}  // namespace heddle::cpu::reader
