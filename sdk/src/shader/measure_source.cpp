#include "measure_source.hpp"

#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "lexer.hpp"

namespace heddle::sdk::shader {
namespace {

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

/// Counts the members of each struct with those of its members, since glslang walks them all.
class StructGauge {
 public:
  explicit StructGauge(const Lexer& lexer) : lexer_(lexer) {}

  /// `brackets` is the number that are open before the token.
  void add(std::string_view token, std::string_view previous, std::size_t brackets) {
    if (is_one_of(previous, {"struct", "class"})) announced_ = token;
    if (token == "{" && !announced_.empty()) {
      open_.push_back({.name = announced_, .brackets = brackets + 1});
    }
    if (is_one_of(token, {"{", ";"})) announced_ = {};
    if (!open_.empty() && open_.back().brackets == brackets) add_to_body(token);
  }

 private:
  struct Body {
    std::string_view name;
    std::size_t brackets = 0;
    std::uint64_t size = 0;
    /// Of the type of the members that are being declared.
    std::uint64_t member_size = 0;
  };

  void add_to_body(std::string_view token) {
    Body& body = open_.back();
    if (token == "}") {
      sizes_[body.name] = body.size;
      const std::uint64_t size = body.size;
      open_.pop_back();
      if (!open_.empty()) open_.back().member_size = size;
    } else if (is_one_of(token, {",", ";"})) {
      body.size += 1 + body.member_size;
      lexer_.check(limits::type_size, body.size);
      if (token == ";") body.member_size = 0;
    } else if (const auto found = sizes_.find(token); found != sizes_.end()) {
      body.member_size = std::max(body.member_size, found->second);
    }
  }

  const Lexer& lexer_;
  std::string_view announced_;
  std::vector<Body> open_;
  std::unordered_map<std::string_view, std::uint64_t> sizes_;
};

/// Counts the edges of the call graph, whose check for recursion takes glslang quadratic time.
class CallGauge {
 public:
  explicit CallGauge(const Lexer& lexer) : lexer_(lexer) {}

  /// `brackets` is the number that are open before the token.
  void add(std::string_view token, std::string_view previous, std::size_t brackets) {
    if (brackets == 0) callees_.clear();
    if (token == "(" && brackets == 0 && is_identifier(previous) && is_identifier(return_type_)) {
      functions_.insert(previous);
    } else if (token == "(" && functions_.contains(previous) && callees_.insert(previous).second) {
      lexer_.check(limits::call_count, ++count_);
    }
    return_type_ = previous;
  }

 private:
  const Lexer& lexer_;
  std::string_view return_type_;
  std::unordered_set<std::string_view> functions_;
  std::set<std::string_view> callees_;
  std::uint64_t count_ = 0;
};

}  // namespace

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

void check_preprocessed(std::string_view text, std::string_view name) {
  limits::source_size.check(text.size(), name);
  Lexer lexer(text, name);
  DepthGauge depth(lexer);
  StructGauge structs(lexer);
  CallGauge calls(lexer);
  std::uint64_t count = 0;
  for (std::string_view token, previous; !(token = lexer.next_code()).empty(); previous = token) {
    lexer.check(limits::token_count, ++count);
    structs.add(token, previous, depth.brackets());
    calls.add(token, previous, depth.brackets());
    depth.add(token, previous);
  }
}

}  // namespace heddle::sdk::shader
