#pragma once

#include "dice.hpp"
#include "scope.hpp"

namespace heddle::random {

/// Writes random expressions for one place in a program.
class Expressions {
 public:
  /// With `uniform`, each has one value across the workgroup.
  Expressions(Dice& dice, const Program& program, const Scope& scope, bool uniform)
      : dice_(dice), program_(program), scope_(scope), uniform_(uniform) {}

  Expression any(Type type, unsigned depth = 2);

  /// A `uint` below `count`.
  Expression below(std::uint32_t count, unsigned depth = 1);

  /// The index and component of an element that `access` allows.
  std::vector<Expression> place(const Access& access, unsigned depth = 1);

 private:
  /// The built-in, or one like it that the scope may see.
  [[nodiscard]] Expression known(BuiltIn which) const;
  Expression condition(unsigned depth);
  Expression leaf(Type type);
  Expression load(unsigned depth);
  Expression arithmetic(Type type, unsigned depth);
  Expression operand(Type type, unsigned depth);
  Expression position();
  Expression small();
  Expression pattern(std::uint32_t length, unsigned depth);

  Dice& dice_;
  const Program& program_;
  const Scope& scope_;
  bool uniform_;
};

/// An integer type, most often of 32 bits.
[[nodiscard]] Type random_type(Dice& dice);

/// Most often small, or next to a power of two.
[[nodiscard]] Value random_value(Dice& dice, Type type);

}  // namespace heddle::random
