// Numbers whose type is known at run time.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include <heddle/export.hpp>

namespace heddle {

static_assert(std::endian::native == std::endian::little);

/// The type of a number in a kernel.
enum class ScalarType : std::uint32_t {
  none,     ///< Not a number, or not all of one type.
  boolean,  ///< Four bytes, 0 or 1.
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  float32,
  float64
};

/// The bytes that one takes in a kernel's memory; 0 for `none`.
[[nodiscard]] HEDDLE_API std::size_t size_of(ScalarType type) noexcept;

/// GLSL's name for it, such as "uint" or "float16_t".
[[nodiscard]] HEDDLE_API std::string_view to_string(ScalarType type) noexcept;

/// A 16-bit float, for storage. Compute with it as `float`.
struct HEDDLE_API Half {
  Half() = default;
  /// Rounds to the nearest, ties to even.
  explicit Half(double value) noexcept;
  /// Exact.
  operator float() const noexcept;

  std::uint16_t bits = 0;  ///< In IEEE 754 binary16.
};

/// A C++ type that has a `ScalarType`.
template <class T>
concept Number = (std::is_arithmetic_v<T> && sizeof(T) <= 8) || std::is_same_v<T, Half>;

/// The `ScalarType` of a C++ number.
template <Number T>
inline constexpr ScalarType scalar_type_of = [] {
  using enum ScalarType;
  if (std::is_same_v<T, bool>) return boolean;
  if (!std::is_integral_v<T>) return sizeof(T) == 2 ? float16 : sizeof(T) == 4 ? float32 : float64;
  if (sizeof(T) == 1) return std::is_signed_v<T> ? int8 : uint8;
  if (sizeof(T) == 2) return std::is_signed_v<T> ? int16 : uint16;
  if (sizeof(T) == 4) return std::is_signed_v<T> ? int32 : uint32;
  return std::is_signed_v<T> ? int64 : uint64;
}();

/// One number of any `ScalarType`, held exactly.
class HEDDLE_API Scalar {
 public:
  /// A `uint` 0.
  Scalar() = default;

  /// Keeps the value and its type.
  template <Number T>
  Scalar(T value) noexcept : type_(scalar_type_of<T>) {
    std::memcpy(&bits_, &value, sizeof value);
  }

  /// Reads `size_of(type)` bytes, at any alignment.
  [[nodiscard]] static Scalar load(ScalarType type, const void* source) noexcept;

  /// Writes `size_of(type())` bytes, at any alignment.
  void store(void* target) const noexcept;

  /// The type that it is held in.
  [[nodiscard]] ScalarType type() const noexcept { return type_; }

  /// Its bytes, zero-extended.
  [[nodiscard]] std::uint64_t bits() const noexcept { return bits_; }

  /// The same value in another type, rounded to the nearest if that is a floating-point one. Throws
  /// `invalid_argument` if it is out of the type's range, or is a fraction and the type an integer.
  [[nodiscard]] Scalar convert(ScalarType type) const;

  /// `convert`, to a C++ type.
  template <Number T>
  [[nodiscard]] T as() const {
    const std::uint64_t converted = convert(scalar_type_of<T>).bits_;
    T value;
    std::memcpy(static_cast<void*>(&value), &converted, sizeof value);
    return value;
  }

  /// Compares types and bits.
  bool operator==(const Scalar&) const = default;

 private:
  std::uint64_t bits_ = 0;
  ScalarType type_ = ScalarType::uint32;
};

/// Short decimal text that reads back exactly. A boolean is "true" or "false".
[[nodiscard]] HEDDLE_API std::string to_string(Scalar value);

}  // namespace heddle
