#pragma once

#include "compiler/emit/lanes.hpp"

namespace heddle::cpu::emit {

/// Any pure operation that has operands.
Value emit_arithmetic(Lanes& lanes, const ir::Node& node);

/// One of the operations that reductions and atomics combine values with.
Value emit_combine(const Lanes& lanes, ir::Op op, Value a, Value b);

}  // namespace heddle::cpu::emit
