#pragma once

#include <map>
#include <string>

#include <heddle/lambda/trace.hpp>

namespace heddle::detail {

/// Spells C++ types in GLSL. Under std430 each has the layout that it has in C++.
class GlslTypes {
 public:
  /// Declares any struct that it needs.
  [[nodiscard]] std::string name_of(const TracedType& type);
  [[nodiscard]] std::string name_of(ScalarType type);
  [[nodiscard]] std::string literal(ScalarType type, std::uint64_t bits);

  [[nodiscard]] static std::string member_name(const TracedType& whole, std::size_t offset);
  [[nodiscard]] static std::size_t alignment_of(const TracedType& type);

  /// Throws `invalid_argument` for a type that can be a local, but not an element or an argument.
  static void require_storable(const TracedType& type);

  [[nodiscard]] const std::string& declarations() const noexcept { return declarations_; }

  /// Whether any number is of 8 or 16 bits, or an integer of 64.
  [[nodiscard]] bool has_sized_numbers() const noexcept { return sized_numbers_; }

 private:
  [[nodiscard]] std::string struct_name(const TracedType& type);
  [[nodiscard]] std::string padding(std::size_t from, std::size_t to, std::size_t alignment);

  /// By the text of their members.
  std::map<std::string, std::string> structs_;
  std::map<const TracedType*, std::string> known_;
  std::string declarations_;
  bool sized_numbers_ = false;
};

[[nodiscard]] constexpr std::size_t round_up_to(std::size_t size, std::size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

}  // namespace heddle::detail
