#pragma once

#include <optional>

#include <heddle/parameters.hpp>

#include "cli/data/array.hpp"

namespace heddle::cli {

/// Where a parameter's numbers lie, in the order that a flat list fills them: a head, and then the
/// elements of a final array. Either may be missing. It refers to the fields that it is made from.
struct Layout {
  explicit Layout(std::span<const Field> members);

  std::vector<Component> head;
  std::uint64_t head_size = 0;  ///< Where the array starts, or with none where the head ends.

  const Field* element = nullptr;  ///< Null with no final array.
  std::vector<Component> element_numbers;
  std::uint64_t stride = 0;
  std::optional<std::uint64_t> length;  ///< Nothing where the argument decides it.

  /// Whether the final array is of structs, which take a file's bytes as they are.
  [[nodiscard]] bool has_structs() const;

  /// The type of all its numbers, or `none` if they differ.
  [[nodiscard]] ScalarType number_type() const;

  [[nodiscard]] std::uint64_t size_for(std::uint64_t elements) const;
  [[nodiscard]] std::uint64_t numbers_for(std::uint64_t elements) const;

  /// As `size_for`, without the padding after the last number.
  [[nodiscard]] std::uint64_t least_size_for(std::uint64_t elements) const;

  /// Whether each number that both layouts have is of the same type and in the same place.
  [[nodiscard]] bool agrees_with(const Layout& other) const;

  /// The whole elements in `size` bytes.
  [[nodiscard]] std::uint64_t elements_in(std::uint64_t size) const;

  /// Calls `visit(type, offset)` for each number that lies within `size` bytes.
  template <class Visit>
  void for_each_number(std::uint64_t size, Visit visit) const {
    for (const Component& number : head) {
      if (number.offset + size_of(number.type) <= size) visit(number.type, number.offset);
    }
    const std::uint64_t end = size_for(elements_in(size));
    for (std::uint64_t start = head_size; start < end; start += stride) {
      for (const Component& number : element_numbers) visit(number.type, start + number.offset);
    }
  }
};

}  // namespace heddle::cli
