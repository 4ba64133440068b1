#pragma once

#include "expressions.hpp"
#include "generate.hpp"

namespace heddle::random {

/// What a caller must know of a function.
struct Callee {
  /// It may have barriers and use shared memory, and its first parameter is uniform.
  bool converged = false;
  bool subgroups = false;
  /// Its statements, with those of its own callees.
  unsigned size = 0;
  unsigned passes = 1;
};

/// Writes the random body of one function. Control flow is in control_flow.cpp, and statements that
/// use barriers are in phases.cpp.
class Statements {
 public:
  /// `callees` describes the earlier functions, and `size` is about how many statements to write.
  Statements(Dice& dice, Program& program, const Limits& limits, const std::vector<Callee>& callees,
             unsigned size)
      : dice_(dice), program_(program), limits_(limits), callees_(callees), size_(size) {}

  /// Adds statements to the end of `block`, and the variables that they set to `scope`.
  void fill(Block& block, Scope& scope, unsigned count);

  /// Mixes most of the names from `first` on into the hash, so that their values matter.
  void observe(Block& block, const Scope& scope, std::size_t first = 0);
  void store_hash(Block& block);

  /// Gives each element that `access` lets this invocation write a value.
  void initialise(Block& block, const Scope& scope, const Access& access);

  /// A new way to share an array out among a workgroup's invocations.
  [[nodiscard]] Access divide(std::size_t array);

  [[nodiscard]] std::size_t new_variable(const Scope& scope, Type type);
  [[nodiscard]] const Callee& summary() const { return summary_; }

 private:
  Expressions write(const Scope& scope, bool uniform = false) {
    return {dice_, program_, scope, uniform};
  }
  [[nodiscard]] bool in_main(const Scope& scope) const {
    return scope.function + 1 == program_.functions.size();
  }

  // Each adds nothing where the scope does not allow it.
  void add_statement(Block& block, Scope& scope);
  void add_assignment(Block& block, Scope& scope);
  void add_hash(Block& block, Expression value);
  void add_write(Block& block, Scope& scope);
  void add_ticket(Block& block, const Scope& scope);
  void add_subgroup(Block& block, Scope& scope);
  void add_call(Block& block, Scope& scope);
  std::size_t result_variable(Scope& scope, Type type);

  void add_branch(Block& block, const Scope& scope);
  void add_jump(Block& block, const Scope& scope);
  void add_choice(Block& block, const Scope& scope);
  void add_loop(Block& block, Scope& scope);
  void end_with_jump(Block& block, const Scope& scope);
  [[nodiscard]] Scope enter(Scope scope, bool uniform) const;
  Block nested(Scope scope, std::uint32_t jump_percent);

  void add_phase(Block& block, Scope& scope);
  void add_reduction(Block& block, const Scope& scope, std::size_t array);

  Dice& dice_;
  Program& program_;
  const Limits& limits_;
  const std::vector<Callee>& callees_;
  unsigned size_;
  Callee summary_;
};

inline Statement assignment(std::size_t target, Expression value) {
  return {.kind = Kind::assign, .target = target, .operands = {std::move(value)}};
}

/// No statement runs more often than this in one invocation.
inline constexpr unsigned most_passes = 150;

}  // namespace heddle::random
