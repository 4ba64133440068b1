#pragma once

#include "compiler/emit/code.hpp"
#include "compiler/ir/function.hpp"
#include "isa.hpp"

namespace heddle::cpu::emit {

/// Emits a fully lowered function as an `Entry`, and gives the scratch bytes that it needs.
std::uint64_t emit_entry(Code& code, const ir::Function& function, Isa isa);

}  // namespace heddle::cpu::emit
