#pragma once

#include <algorithm>
#include <string_view>

#include "limits.hpp"

namespace heddle::sdk::shader {

/// Splits GLSL or HLSL into words, numbers, strings and operators, and follows `#line`.
class Lexer {
 public:
  Lexer(std::string_view text, std::string_view name) : rest_(text), file_(name) {}

  /// Empty at the end.
  std::string_view next();
  /// The next token that is not part of a preprocessor directive.
  std::string_view next_code();

  /// Whether the latest token is part of a preprocessor directive.
  [[nodiscard]] bool in_directive() const { return in_directive_; }

  /// A refusal points at the latest token.
  void check(const Limit& limit, std::uint64_t value) const {
    if (value > limit.most) limit.refuse(fmt::format("{}:{}", file_, line_));
  }

 private:
  std::string_view take(std::size_t size);
  void skip_space();
  void follow_line_directive();
  [[nodiscard]] std::size_t token_size() const;

  std::string_view rest_;
  std::string_view file_;
  std::int64_t line_ = 1;
  bool in_directive_ = false;
};

[[nodiscard]] bool is_word_part(char c);
[[nodiscard]] bool is_identifier(std::string_view text);

inline bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

}  // namespace heddle::sdk::shader
