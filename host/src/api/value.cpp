#include <algorithm>

#include "api/internals.hpp"

namespace heddle {

Value::Value(Kind kind, ScalarType type, std::size_t count, std::span<const std::byte> bytes)
    : kind_(kind), type_(type), count_(count), size_(bytes.size()) {
  if (size_ > small_.size()) large_.resize(size_);
  std::ranges::copy(bytes, large_.empty() ? small_.data() : large_.data());
}

Value::Value(std::span<const Scalar> numbers) : kind_(Kind::numbers), count_(numbers.size()) {
  const auto differ = [](Scalar a, Scalar b) { return a.type() != b.type(); };
  if (numbers.empty() || std::ranges::adjacent_find(numbers, differ) != numbers.end()) {
    *this = Value(Kind::numbers, ScalarType::none, count_, std::as_bytes(numbers));
    return;
  }
  type_ = numbers.front().type();
  const std::size_t width = size_of(type_);
  size_ = count_ * width;
  if (size_ > small_.size()) large_.resize(size_);
  std::byte* target = large_.empty() ? small_.data() : large_.data();
  for (std::size_t i = 0; i < count_; ++i) numbers[i].store(target + i * width);
}

namespace detail {

ValueContent Internals::content(const Value& value) noexcept {
  if (value.kind_ == Value::Kind::buffer) return {.buffer = &value.buffer_};
  return {.bytes = {value.large_.empty() ? value.small_.data() : value.large_.data(), value.size_},
          .is_list = value.kind_ == Value::Kind::numbers,
          .count = value.count_,
          .type = value.type_,
          .placeholder = value.placeholder_ ? &value.placeholder_ : nullptr};
}

Scalar ValueContent::number(std::size_t index) const {
  if (type == ScalarType::none) {
    Scalar whole;
    std::memcpy(&whole, &bytes[index * sizeof whole], sizeof whole);
    return whole;
  }
  // C++ keeps a `bool` in one byte.
  if (type == ScalarType::boolean && bytes.size() == count) return bytes[index] != std::byte{0};
  return Scalar::load(type, &bytes[index * size_of(type)]);
}

}  // namespace detail
}  // namespace heddle
