#pragma once

#include "compiler/ir/function.hpp"

namespace heddle::cpu::ir {

/// The range and alignment of a pure node, from its operands'. They hold in every active lane,
/// wherever the node stands.
Facts deduce_facts(const Function& function, const Node& node);

/// Whether the sum or product of two such values may not fit the type.
bool may_wrap(Op op, Type type, const Facts& a, const Facts& b);

inline bool is_non_negative(const Node* node) { return node->facts.high < sign_bit(node->type); }

}  // namespace heddle::cpu::ir
