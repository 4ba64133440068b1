// What each operation means, on plain integers.
#pragma once

#include <stdexcept>

#include "program.hpp"

namespace heddle::random {

/// Thrown for a program that has no single right result.
class Undefined : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `type` is the first operand's, and the result has yet to be wrapped to its own.
[[nodiscard]] Value compute(Op op, Type type, Value a, Value b = 0, Value c = 0);

/// An operand for each lane of a subgroup, or nothing where the lane is not active.
using Lanes = std::vector<std::optional<Value>>;

/// The result of a subgroup statement in one active lane, where its second operand is `argument`.
[[nodiscard]] Value compute(const Statement& statement, const Lanes& lanes, std::size_t lane,
                            Value argument);

}  // namespace heddle::random
