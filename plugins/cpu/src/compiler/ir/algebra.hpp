#pragma once

#include "compiler/ir/builder.hpp"

namespace heddle::cpu::ir {

/// A simpler value for the operation, or null. It may reorder `operands`.
Node* apply_algebra(Builder& builder, Op op, Type type, Nodes& operands);

}  // namespace heddle::cpu::ir
