#include "outline.hpp"

#include <algorithm>
#include <charconv>
#include <vector>

#include "limits.hpp"

namespace heddle::sdk::shader {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_word_part(char c) { return is_letter(c) || is_digit(c); }

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

std::string lower_case(std::string_view word) {
  std::string result(word);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

/// Splits text into words, numbers, strings and operators, and follows `#line`.
class Lexer {
 public:
  Lexer(std::string_view text, std::string_view name) : rest_(text), file_(name) {}

  /// Empty at the end.
  std::string_view next() {
    skip_space();
    if (rest_.starts_with("#line ")) follow_line_directive();
    if (rest_.starts_with('#')) in_directive_ = true;
    return take(token_size());
  }

  /// Whether the latest token is part of a preprocessor directive.
  [[nodiscard]] bool in_directive() const { return in_directive_; }

  void check(const Limit& limit, std::uint64_t value) const {
    if (value > limit.most) limit.refuse(fmt::format("{}:{}", file_, line_));
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    line_ += std::ranges::count(taken, '\n');
    return taken;
  }

  void skip_space() {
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

  void follow_line_directive() {
    const std::string_view directive = rest_.substr(0, rest_.find('\n'));
    const std::string_view number = directive.substr(directive.find(' ') + 1);
    std::int64_t next_line = 0;
    if (std::from_chars(number.data(), number.data() + number.size(), next_line).ec ==
        std::errc()) {
      line_ = next_line - 1;
    }
    const std::size_t open = directive.find('"');
    if (const std::size_t close = directive.rfind('"'); open < close) {
      file_ = directive.substr(open + 1, close - open - 1);
    }
  }

  [[nodiscard]] std::size_t token_size() const {
    if (rest_.size() < 2) return rest_.size();
    const char first = rest_[0];
    if (first == '"') {
      const std::size_t end = std::min(rest_.find_first_of("\"\n", 1), rest_.size());
      return rest_.substr(end).starts_with('"') ? end + 1 : end;
    }
    if (is_word_part(first)) {
      const auto continues = [&](char c) {
        return is_word_part(c) || (c == '.' && is_digit(first));
      };
      return std::ranges::find_if_not(rest_, continues) - rest_.begin();
    }
    const bool can_pair = std::string_view("+-*/%<>&|^=!").find(first) != std::string_view::npos;
    return can_pair && (rest_[1] == first || rest_[1] == '=') ? 2 : 1;
  }

  std::string_view rest_;
  std::string_view file_;
  std::int64_t line_ = 1;
  bool in_directive_ = false;
};

/// Bounds the depth of the syntax tree without building it. A chain of operators is as deep as it
/// is long, and so is a chain of `else if`; the items of a list lie side by side.
class DepthGauge {
 public:
  explicit DepthGauge(const Lexer& lexer) : lexer_(lexer), levels_(1) {}

  /// The number of open brackets.
  [[nodiscard]] std::size_t brackets() const { return levels_.size() - 1; }

  void add(std::string_view token, std::string_view previous) {
    Level& level = levels_.back();
    if (level.is_block && is_one_of(previous, {";", "}"})) {
      level.operators = level.deepest_operand = 0;
      if (token != "else") level.statements = 0;
    }
    if (is_one_of(token, {"(", "[", "{"})) {
      open(token, previous);
    } else if (is_one_of(token, {")", "]", "}"})) {
      close();
    } else if (is_one_of(token, {"if", "for", "while", "do", "switch"})) {
      ++level.statements;
    } else if (token == "," && level.is_list) {
      level.deepest_item = std::max(level.deepest_item, level.length());
      level.operators = level.deepest_operand = 0;
    } else if (!is_word_part(token[0]) && token != ";") {
      ++level.operators;
    }
    lexer_.check(limits::nesting, levels_.back().outer + levels_.back().statements);
    lexer_.check(limits::expression_length, levels_.back().length());
  }

 private:
  struct Level {
    bool is_block = true;
    bool is_list = false;
    /// The nesting around this level, and the control statements open in it.
    std::uint64_t outer = 0;
    std::uint64_t statements = 0;
    std::uint64_t operators = 0;
    std::uint64_t deepest_operand = 0;
    std::uint64_t deepest_item = 0;

    [[nodiscard]] std::uint64_t length() const { return operators + deepest_operand; }
  };

  void open(std::string_view bracket, std::string_view previous) {
    Level& level = levels_.back();
    const bool is_block = bracket == "{" && level.is_block && previous != "=";
    const bool is_call =
        previous == "]" ||
        (is_identifier(previous) &&
         !is_one_of(previous, {"if", "for", "while", "switch", "return", "else", "do"}));
    // A control statement has already counted its own brackets.
    const bool adds_level = level.statements == 0;
    if (bracket == "[") ++level.operators;
    levels_.push_back({.is_block = is_block,
                       .is_list = !is_block && (bracket == "{" || (bracket == "(" && is_call)),
                       .outer = level.outer + level.statements + (adds_level ? 1 : 0)});
  }

  void close() {
    if (levels_.size() == 1) return;
    const Level inner = levels_.back();
    levels_.pop_back();
    if (inner.is_block) return;
    Level& level = levels_.back();
    level.deepest_operand = std::max({level.deepest_operand, inner.deepest_item, inner.length()});
  }

  const Lexer& lexer_;
  std::vector<Level> levels_;
};

/// Reads global declarations. Each runs to a `;` or to the `{` that opens its body.
class Outliner {
 public:
  /// `brackets` is the number that are open before the token.
  void add(std::string_view token, std::string_view previous, std::size_t brackets) {
    if (is_identifier(token)) note_word(token);
    if (in_body_) {
      add_to_body(token, previous, brackets);
    } else if (brackets == 0 && is_one_of(token, {";", "{"})) {
      declare(token == "{");
    } else if (brackets == 0 && token == "(" && is_identifier(previous)) {
      head_.callable = previous;
    } else if (brackets == 0 && token == "=") {
      head_.is_initialised = true;
    } else if (is_identifier(token)) {
      add_to_head(token, previous, brackets);
    }
  }

  Outline take() { return std::move(outline_); }

 private:
  struct Head {
    std::vector<std::string_view> names;
    /// The latest name to be followed by a parenthesis.
    std::string_view callable;
    Numbering numbering = Numbering::none;
    bool has_numthreads = false;
    bool is_initialised = false;
  };

  void note_word(std::string_view word) {
    if (word == "gl_MaxComputeWorkGroupSize") outline_.reads_size_limit = true;
    if (is_one_of(word, {"gl_Position", "gl_VertexIndex", "gl_FragCoord", "gl_FragColor",
                         "gl_FragDepth", "SV_Position", "SV_POSITION", "SV_Target", "SV_TARGET",
                         "SV_Target0", "SV_TARGET0"})) {
      outline_.graphics_word = word;
    }
  }

  void add_to_head(std::string_view word, std::string_view previous, std::size_t brackets) {
    if (brackets == 0) {
      if (word == "register") head_.numbering = std::max(head_.numbering, Numbering::hlsl_register);
      if (!head_.is_initialised) head_.names.push_back(word);
      return;
    }
    const bool is_qualifier = head_.callable == "layout" && is_one_of(previous, {"(", ","});
    const bool is_attribute = is_one_of(previous, {"[", ":"});
    if (!is_qualifier && !is_attribute) return;
    const std::string name = lower_case(word);
    if (name == "binding") head_.numbering = Numbering::binding;
    if (name == "numthreads") head_.has_numthreads = true;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::string size = fmt::format("local_size_{}", "xyz"[axis]);
      if (name == size) outline_.sized_axes[axis] = true;
      if (name == size + "_id") outline_.specialised_axes[axis] = true;
    }
  }

  void declare(bool has_body) {
    const bool is_function =
        has_body && !head_.is_initialised && !is_one_of(head_.callable, {"", "layout", "register"});
    for (const std::string_view name : head_.names) {
      Declaration& declaration =
          outline_.declarations
              .try_emplace(std::string(name), Declaration{.order = outline_.declarations.size()})
              .first->second;
      declaration.numbering = std::max(declaration.numbering, head_.numbering);
      if (!is_function || name != head_.callable) continue;
      declaration.is_function = true;
      declaration.has_numthreads |= head_.has_numthreads;
      function_ = &declaration;
    }
    head_ = {};
    in_body_ = has_body;
    body_tokens_ = 0;
  }

  void add_to_body(std::string_view token, std::string_view previous, std::size_t brackets) {
    ++body_tokens_;
    if (token == "(") {
      if (const auto callee = outline_.declarations.find(previous);
          callee != outline_.declarations.end()) {
        body_tokens_ = saturating_add(body_tokens_, callee->second.inlined_tokens);
      }
    } else if (token == "}" && brackets == 1) {
      if (function_ != nullptr) {
        function_->inlined_tokens = std::max(function_->inlined_tokens, body_tokens_);
      }
      function_ = nullptr;
      in_body_ = false;
    }
  }

  Outline outline_;
  Head head_;
  bool in_body_ = false;
  Declaration* function_ = nullptr;
  std::uint64_t body_tokens_ = 0;
};

}  // namespace

bool is_identifier(std::string_view text) {
  return !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, is_word_part);
}

void check_unprocessed(std::string_view text, std::string_view name) {
  Lexer lexer(text, name);
  std::uint64_t parentheses = 0;
  std::uint64_t operators = 0;
  bool in_condition = false;
  for (std::string_view token, previous; !(token = lexer.next()).empty(); previous = token) {
    // The branches of an `#if` may each open a parenthesis that is closed once.
    if (token == ";" || token == "#") parentheses = 0;
    if (token == "(") lexer.check(limits::nesting, ++parentheses);
    if (token == ")" && parentheses != 0) --parentheses;
    if (previous == "#") {
      in_condition = is_one_of(token, {"if", "elif"});
      operators = 0;
    }
    if (in_condition && lexer.in_directive() && !is_word_part(token[0])) {
      lexer.check(limits::expression_length, ++operators);
    }
  }
}

Outline outline(std::string_view text, std::string_view name) {
  Lexer lexer(text, name);
  DepthGauge gauge(lexer);
  Outliner outliner;
  std::string_view previous;
  for (std::string_view token; !(token = lexer.next()).empty();) {
    if (lexer.in_directive()) continue;
    outliner.add(token, previous, gauge.brackets());
    gauge.add(token, previous);
    previous = token;
  }
  return outliner.take();
}

}  // namespace heddle::sdk::shader
