// What a lambda kernel tells the runtime, so that its reports and text reach people as they were
// meant.
//
// A string in GLSL ends at a NUL and has at most 1,024 bytes, glslang garbles what is not ASCII,
// and no conversion prints a word. So a lambda kernel prints in a code, which the runtime undoes:
//
//   `c3      the byte with these two hexadecimal digits
//   `?0 `?1  "false" and "true"
//   `        before a newline: the line goes on
#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace heddle::detail {

/// The metadata that marks a definition as a lambda kernel's, and holds its C++ "file:line".
inline constexpr std::string_view call_site_key = "heddle.call_site";

inline constexpr char text_escape = '`';

[[nodiscard]] inline std::string encode_byte(char byte) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto value = static_cast<unsigned char>(byte);
  return {text_escape, digits[value / 16], digits[value % 16]};
}

[[nodiscard]] inline std::string decode_text(std::string_view code) {
  std::string text;
  for (std::size_t i = 0; i < code.size(); ++i) {
    const std::string_view next = code[i] == text_escape ? code.substr(i + 1, 2) : "";
    unsigned char byte = 0;
    if (next.starts_with('\n')) {
      i += 1;
    } else if (next == "?0" || next == "?1") {
      text += next == "?1" ? "true" : "false";
      i += 2;
    } else if (std::from_chars(next.data(), next.data() + next.size(), byte, 16).ptr -
                   next.data() ==
               2) {
      text += static_cast<char>(byte);
      i += 2;
    } else {
      text += code[i];
    }
  }
  return text;
}

}  // namespace heddle::detail
