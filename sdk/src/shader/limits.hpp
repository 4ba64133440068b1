// What the front end accepts. docs/shaders.md states each figure.
#pragma once

#include <cstdint>
#include <string_view>

#include <fmt/core.h>

#include <heddle/sdk/error.hpp>

namespace heddle::sdk::shader {

struct Limit {
  std::string_view subject;
  std::uint64_t most;
  std::string_view unit;

  /// `where` is a file, or a file and a line.
  [[noreturn]] void refuse(std::string_view where) const {
    throw Error(HEDDLE_STATUS_LIMIT_EXCEEDED,
                fmt::format("{}: {} exceeds the limit of {} {}", where, subject, most, unit));
  }

  void check(std::uint64_t value, std::string_view where) const {
    if (value > most) refuse(where);
  }
};

namespace limits {

inline constexpr Limit source_size{"the size of the source", 4 << 20, "bytes"};
inline constexpr Limit token_count{"the size of the source", 500'000, "tokens"};
inline constexpr Limit module_size{"the size of the SPIR-V module", 16 << 20, "bytes"};
inline constexpr Limit id_bound{"the bound on SPIR-V ids", 0x3FFFFF, "ids"};
inline constexpr Limit include_depth{"the include depth", 64, "files"};
inline constexpr Limit include_count{"the number of includes", 4096, "files"};
inline constexpr Limit nesting{"nesting", 256, "levels"};
inline constexpr Limit loop_nesting{"the nesting of loops", 64, "levels"};
inline constexpr Limit call_count{"the call graph", 4096, "edges"};
inline constexpr Limit expression_length{"the length of an expression", 4096, "operators"};
inline constexpr Limit inlined_size{"the size after inlining", 500'000, "instructions"};
inline constexpr Limit type_depth{"the nesting of a type", 64, "levels"};
inline constexpr Limit type_size{"the size of a type", 65'536, "members"};
inline constexpr Limit description_size{"the size of the parameters", 65'536, "members"};
inline constexpr Limit binding_count{"the number of buffers", 4096, "bindings"};
inline constexpr Limit private_memory{"private memory", 256 << 10, "bytes for each invocation"};

}  // namespace limits

/// Sizes stop growing here: above any limit, and low enough that adding two cannot overflow.
inline constexpr std::uint64_t huge_size = std::uint64_t{1} << 62;

constexpr std::uint64_t saturating_add(std::uint64_t a, std::uint64_t b) {
  return a >= huge_size || b >= huge_size - a ? huge_size : a + b;
}

constexpr std::uint64_t saturating_multiply(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > huge_size / b ? huge_size : a * b;
}

}  // namespace heddle::sdk::shader
