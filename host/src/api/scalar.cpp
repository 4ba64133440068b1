#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <heddle/error.hpp>
#include <heddle/scalar.hpp>

namespace heddle {
namespace {

__extension__ using Float16 = _Float16;

/// Holds every value of every type exactly.
using Wide = long double;
static_assert(std::numeric_limits<Wide>::digits >= 64);

/// Calls `use` with a zero of the C++ type.
template <class Use>
auto with_type(ScalarType type, const Use& use) {
  switch (type) {
    case ScalarType::boolean: return use(bool{});
    case ScalarType::int8: return use(std::int8_t{});
    case ScalarType::uint8: return use(std::uint8_t{});
    case ScalarType::int16: return use(std::int16_t{});
    case ScalarType::uint16: return use(std::uint16_t{});
    case ScalarType::int32: return use(std::int32_t{});
    case ScalarType::uint32: return use(std::uint32_t{});
    case ScalarType::int64: return use(std::int64_t{});
    case ScalarType::float16: return use(Half{});
    case ScalarType::float32: return use(float{});
    case ScalarType::float64: return use(double{});
    default: return use(std::uint64_t{});
  }
}

/// Calls `use` with the number in its C++ type.
template <class Use>
auto with_value(Scalar number, const Use& use) {
  return with_type(number.type(), [&](auto value) {
    const std::uint64_t bits = number.bits();
    std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
    return use(value);
  });
}

[[noreturn]] void refuse(Scalar number, ScalarType type, std::string_view fault) {
  throw Error(ErrorCode::invalid_argument, fmt::format("{} does not fit {}: it is {}",
                                                       to_string(number), to_string(type), fault));
}

}  // namespace

std::size_t size_of(ScalarType type) noexcept {
  constexpr std::size_t sizes[] = {0, 4, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
  const auto index = static_cast<std::size_t>(type);
  return index < std::size(sizes) ? sizes[index] : 0;
}

Half::Half(double value) noexcept
    : bits(std::bit_cast<std::uint16_t>(static_cast<Float16>(value))) {}

Half::operator float() const noexcept { return static_cast<float>(std::bit_cast<Float16>(bits)); }

Scalar Scalar::load(ScalarType type, const void* source) noexcept {
  Scalar number;
  number.type_ = type;
  std::memcpy(&number.bits_, source, size_of(type));
  if (type == ScalarType::boolean) number.bits_ = number.bits_ != 0 ? 1 : 0;
  return number;
}

void Scalar::store(void* target) const noexcept { std::memcpy(target, &bits_, size_of(type_)); }

Scalar Scalar::convert(ScalarType type) const {
  if (type == type_) return *this;
  if (size_of(type) == 0) throw Error(ErrorCode::invalid_argument, "a number needs a type");
  const Wide value = with_value(*this, [](auto held) { return static_cast<Wide>(held); });
  return with_type(type, [&]<class T>(T) -> Scalar {
    if constexpr (std::is_integral_v<T>) {
      if (std::trunc(value) != value) refuse(*this, type, "not a whole number");
      if (value < std::numeric_limits<T>::min() || value > std::numeric_limits<T>::max()) {
        refuse(*this, type, "out of range");
      }
      return static_cast<T>(value);
    } else {
      // Whatever is small enough for a half passes through a double unchanged.
      const T rounded(static_cast<std::conditional_t<std::is_class_v<T>, double, T>>(value));
      if (std::isinf(static_cast<double>(rounded)) && std::isfinite(value)) {
        refuse(*this, type, "out of range");
      }
      return rounded;
    }
  });
}

std::string to_string(Scalar value) {
  return with_value(value, []<class T>(T held) {
    if constexpr (std::is_integral_v<T>) {
      return fmt::format("{}", held);
    } else {
      // The sign of a NaN means nothing, and differs between devices.
      const std::conditional_t<std::is_class_v<T>, float, T> real = held;
      return std::isnan(real) ? std::string("nan") : fmt::format("{}", real);
    }
  });
}

}  // namespace heddle
