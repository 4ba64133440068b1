#pragma once

#include <heddle/sdk/compiler.hpp>

#include "compiler/read/access_checks.hpp"

namespace heddle::cpu::reader {

/// Adds the probes of a checked kernel around the instructions that are read. They go in before
/// anything is optimised, so that they see every access that the source makes, at its own line.
class Checks {
 public:
  /// The module's variables must have been declared.
  Checks(Context& context, std::span<const std::uint32_t> words, sdk::Check checking)
      : accesses(context, words), c_(context), finds_nan_(checking == sdk::Check::with_nan) {}

  void before(Instruction instruction);
  void after(Instruction instruction);
  /// At a `return` that ends the invocation while others may go on.
  void leave() { add_probe(c_, {.kind = ProbeKind::leave}); }

  AccessChecks accesses;

 private:
  void fence(Id scope, Id semantics, bool even_if_local);
  void check_divisor(Id divisor);
  void check_nan(Instruction instruction, std::size_t first_operand);
  [[nodiscard]] bool is_glsl(Instruction instruction) const;

  Context& c_;
  bool finds_nan_;
};

}  // namespace heddle::cpu::reader
