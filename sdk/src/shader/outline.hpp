// What GLSL or HLSL states and what it leaves unsaid, which its SPIR-V cannot show.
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

/// The text is preprocessed, and need not be correct.
[[nodiscard]] Outline outline(std::string_view text);

}  // namespace heddle::sdk::shader
