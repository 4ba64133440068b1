#include "outline.hpp"

#include <vector>

#include "lexer.hpp"

namespace heddle::sdk::shader {
namespace {

std::string lower_case(std::string_view word) {
  std::string result(word);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

/// Reads global declarations. Each runs to a `;` or to the `{` that opens its body.
class Outliner {
 public:
  void add(std::string_view token, std::string_view previous) {
    const std::size_t brackets = brackets_;
    if (is_one_of(token, {"(", "[", "{"})) ++brackets_;
    if (is_one_of(token, {")", "]", "}"}) && brackets != 0) --brackets_;
    if (is_identifier(token)) note_word(token);
    if (in_body_) {
      in_body_ = brackets_ != 0;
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
    }
    head_ = {};
    in_body_ = has_body;
  }

  Outline outline_;
  Head head_;
  bool in_body_ = false;
  std::size_t brackets_ = 0;
};

}  // namespace

Outline outline(std::string_view text) {
  Lexer lexer(text, {});
  Outliner outliner;
  for (std::string_view token, previous; !(token = lexer.next_code()).empty(); previous = token) {
    outliner.add(token, previous);
  }
  return outliner.take();
}

}  // namespace heddle::sdk::shader
