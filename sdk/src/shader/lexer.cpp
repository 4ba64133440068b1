#include "lexer.hpp"

#include <charconv>

namespace heddle::sdk::shader {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

}  // namespace

bool is_word_part(char c) { return is_letter(c) || is_digit(c); }

bool is_identifier(std::string_view text) {
  return !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, is_word_part);
}

std::string_view Lexer::next() {
  skip_space();
  if (rest_.starts_with("#line ")) follow_line_directive();
  if (rest_.starts_with('#')) in_directive_ = true;
  return take(token_size());
}

std::string_view Lexer::next_code() {
  std::string_view token = next();
  while (in_directive_ && !token.empty()) token = next();
  return token;
}

std::string_view Lexer::take(std::size_t size) {
  const std::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(taken.size());
  line_ += std::ranges::count(taken, '\n');
  return taken;
}

void Lexer::skip_space() {
  while (!rest_.empty()) {
    if (rest_.starts_with("//")) {
      take(rest_.find('\n'));
    } else if (rest_.starts_with("/*")) {
      take(std::min(rest_.find("*/", 2), rest_.size()) + 2);
    } else if (rest_.starts_with("\\\n")) {
      take(2);
    } else if (static_cast<unsigned char>(rest_[0]) > ' ') {
      return;
    } else if (take(1) == "\n") {
      in_directive_ = false;
    }
  }
}

void Lexer::follow_line_directive() {
  const std::string_view directive = rest_.substr(0, rest_.find('\n'));
  const std::string_view number = directive.substr(directive.find(' ') + 1);
  std::int32_t next_line = 0;
  if (std::from_chars(number.data(), number.data() + number.size(), next_line).ec == std::errc()) {
    line_ = std::int64_t{next_line} - 1;
  }
  const std::size_t open = directive.find('"');
  if (const std::size_t close = directive.rfind('"'); open < close) {
    file_ = directive.substr(open + 1, close - open - 1);
  }
}

std::size_t Lexer::token_size() const {
  if (rest_.size() < 2) return rest_.size();
  const char first = rest_[0];
  if (first == '"') {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '"' && rest_[end] != '\n') {
      end += rest_[end] == '\\' ? 2 : 1;
    }
    end = std::min(end, rest_.size());
    return rest_.substr(end).starts_with('"') ? end + 1 : end;
  }
  if (is_word_part(first)) {
    const auto continues = [&](char c) { return is_word_part(c) || (c == '.' && is_digit(first)); };
    return std::ranges::find_if_not(rest_, continues) - rest_.begin();
  }
  const bool can_pair = std::string_view("+-*/%<>&|^=!").find(first) != std::string_view::npos;
  return can_pair && (rest_[1] == first || rest_[1] == '=') ? 2 : 1;
}

}  // namespace heddle::sdk::shader
