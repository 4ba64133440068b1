#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cli/data/number.hpp"
#include "cli/usage_error.hpp"

namespace heddle::cli {

using Bytes = std::vector<std::byte>;
using ByteSpan = std::span<const std::byte>;

/// The length of each axis, outermost first. A single item has none.
using Shape = std::vector<std::uint64_t>;

/// Items with no gaps between them, in row-major order: what a .npy or .png file holds.
struct Array {
  Shape shape;
  /// `none` for records.
  ScalarType type = ScalarType::none;
  /// The NumPy description of an item that is a record, as Python text; empty for a number.
  std::string record;
  std::uint64_t record_size = 0;
  Bytes bytes;

  [[nodiscard]] std::uint64_t item_size() const {
    return record.empty() ? size_of(type) : record_size;
  }
};

/// Multiplies sizes that come from a user. The bound leaves room to add a few products.
inline std::uint64_t checked_product(std::uint64_t a, std::uint64_t b) {
  if (b != 0 && a > (std::uint64_t{1} << 60) / b) throw UsageError("the size is too large");
  return a * b;
}

inline std::uint64_t item_count(const Shape& shape) {
  std::uint64_t count = 1;
  for (const std::uint64_t length : shape) count = checked_product(count, length);
  return count;
}

/// Such as "512x512".
inline std::string format_shape(const Shape& shape, std::string_view separator = "x") {
  std::string text;
  for (const std::uint64_t length : shape) {
    text.append(text.empty() ? "" : separator).append(std::to_string(length));
  }
  return text;
}

inline std::string_view as_text(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline ByteSpan as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

}  // namespace heddle::cli
