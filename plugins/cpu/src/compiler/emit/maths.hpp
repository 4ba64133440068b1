#pragma once

#include "compiler/emit/lanes.hpp"

namespace heddle::cpu::emit {

/// An `Op::maths`, from its operands' values.
Value emit_maths(const Lanes& lanes, const ir::Node& node, const Values& operands);

Value emit_inverse_sqrt(const Lanes& lanes, const ir::Node& node, Value x);

}  // namespace heddle::cpu::emit
