#pragma once

#include <set>
#include <span>
#include <string>

#include <heddle/lambda/trace.hpp>

namespace heddle::detail {

/// Spells operations on numbers in GLSL, with the results that they have in C++.
class GlslFunctions {
 public:
  /// `type` is that of the last operand, and `result` that of the whole. Defines any function that
  /// the expression needs.
  [[nodiscard]] std::string expression(TraceOp op, ScalarType type, ScalarType result,
                                       std::span<const std::string> operands);

  [[nodiscard]] const std::string& definitions() const noexcept { return definitions_; }

 private:
  void define(std::string_view name, ScalarType type);

  std::set<std::pair<std::string_view, ScalarType>> defined_;
  std::string definitions_;
};

/// The text without the brackets around the whole of it, if `expression` gave it any.
[[nodiscard]] std::string_view without_brackets(std::string_view text);

}  // namespace heddle::detail
