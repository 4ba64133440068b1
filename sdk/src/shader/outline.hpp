// What the front end needs to know of GLSL or HLSL that the compiler does not tell: how deep the
// source nests, before that overflows a stack, and what it leaves unsaid, which SPIR-V cannot show.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace heddle::sdk::shader {

/// How a declaration states its binding, from the weakest claim to the strongest.
enum class Numbering : std::uint8_t { none, hlsl_register, binding };

/// A name at global scope.
struct Declaration {
  std::size_t order = 0;
  Numbering numbering = Numbering::none;
  bool is_function = false;
  bool has_numthreads = false;
  /// The tokens of a function's body with every call inlined; of the largest, if it is overloaded.
  std::uint64_t inlined_tokens = 0;
};

struct Outline {
  std::map<std::string, Declaration, std::less<>> declarations;
  /// The axes with a `local_size_x`, and those with a `local_size_x_id`.
  std::array<bool, 3> sized_axes{};
  std::array<bool, 3> specialised_axes{};
  bool reads_size_limit = false;
  /// A word that only a graphics shader would use, or empty.
  std::string graphics_word;
};

/// Refuses text that would take the preprocessor past the limits on nesting and expressions.
void check_unprocessed(std::string_view text, std::string_view name);

/// Outlines preprocessed text, which need not be correct, and refuses it past the same limits.
[[nodiscard]] Outline outline(std::string_view text, std::string_view name);

[[nodiscard]] bool is_identifier(std::string_view text);

}  // namespace heddle::sdk::shader
