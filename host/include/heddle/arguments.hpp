// What a launch gives to a kernel.
#pragma once

#include <concepts>
#include <initializer_list>

#include <heddle/buffer.hpp>

namespace heddle {

namespace detail {

template <class R>
using RangeElement = std::remove_cvref_t<decltype(*std::data(std::declval<R&>()))>;

template <class R>
concept ContiguousRange = requires(R& range) {
  std::data(range);
  std::size(range);
};

template <class R>
concept NumberRange = ContiguousRange<const R> && Number<RangeElement<const R>> &&
                      !std::same_as<RangeElement<const R>, char>;

template <class T>
concept PlainStruct = std::is_class_v<T> && std::is_trivially_copyable_v<T> && !Number<T> &&
                      !std::same_as<T, Scalar> && !ContiguousRange<const T>;

template <class T>
concept NumberStruct = PlainStruct<T> && component_type_of<T> != ScalarType::none &&
                       component_type_of<T> != ScalarType::boolean;

}  // namespace detail

/// A number, list or struct that a `Graph` can be given anew for each replay. As an argument it
/// stands for the value that it was made with. Copies are the same placeholder.
template <class T>
  requires Number<T> || detail::NumberRange<T> || detail::PlainStruct<T>
class Placeholder {
 public:
  using value_type = T;

  explicit Placeholder(const T& value = T()) : value_(std::make_shared<const T>(value)) {}
  Placeholder(const Placeholder&) = default;
  Placeholder& operator=(const Placeholder&) = default;

  /// What it stands for wherever it is not replaced.
  [[nodiscard]] const T& value() const noexcept { return *value_; }

 private:
  friend class Value;
  std::shared_ptr<const T> value_;
};

/// The value of one argument: a buffer, numbers, or the bytes of a struct. It owns what it holds,
/// and needs no heap memory for up to 128 bytes.
class HEDDLE_API Value {
 public:
  /// A buffer, for a storage or uniform binding.
  Value(AnyBuffer buffer) noexcept : buffer_(std::move(buffer)) {}
  template <Element T>
  Value(const Buffer<T>& buffer) noexcept : buffer_(buffer.any()) {}

  /// One number. It is converted to the member's type as `Scalar::convert` does.
  Value(Scalar number) : Value(std::span<const Scalar>(&number, 1)) {}
  template <Number T>
  Value(T number) : Value(Scalar(number)) {}

  /// A flat list that fills a vector, matrix (column by column), array, struct or whole block. Each
  /// number is converted, and there must be exactly enough.
  Value(std::span<const Scalar> numbers);
  Value(const std::vector<Scalar>& numbers) : Value(std::span<const Scalar>(numbers)) {}
  Value(std::initializer_list<Scalar> numbers)
      : Value(std::span<const Scalar>(numbers.begin(), numbers.size())) {}
  template <detail::NumberRange R>
  Value(const R& numbers)
      : Value(Kind::numbers, scalar_type_of<detail::RangeElement<const R>>, std::size(numbers),
              std::as_bytes(std::span(std::data(numbers), std::size(numbers)))) {}

  /// A `Vec`, or another type with a `component_type_of`, is the list of its numbers.
  template <detail::NumberStruct T>
  Value(const T& numbers)
      : Value(Kind::numbers, component_type_of<T>, sizeof(T) / size_of(component_type_of<T>),
              std::as_bytes(std::span<const T, 1>(&numbers, 1))) {}

  /// Any other struct is laid out as the block or member is. Only its size is checked.
  template <detail::PlainStruct T>
  Value(const T& block) : Value(from_bytes(std::as_bytes(std::span<const T, 1>(&block, 1)))) {}

  /// The same, from its bytes.
  [[nodiscard]] static Value from_bytes(std::span<const std::byte> block) {
    return Value(Kind::bytes, ScalarType::none, 0, block);
  }

  /// The placeholder's value, which a graph that records it can replace.
  template <class T>
  Value(const Placeholder<T>& placeholder) : Value(placeholder.value()) {
    placeholder_ = placeholder.value_;
  }

  /// Null unless it holds a buffer.
  [[nodiscard]] const AnyBuffer* buffer() const noexcept {
    return kind_ == Kind::buffer ? &buffer_ : nullptr;
  }

 private:
  friend detail::Internals;
  enum class Kind : std::uint32_t { buffer, numbers, bytes };
  Value(Kind kind, ScalarType type, std::size_t count, std::span<const std::byte> bytes);

  Kind kind_ = Kind::buffer;
  ScalarType type_ = ScalarType::none;
  std::size_t count_ = 0;
  std::size_t size_ = 0;
  AnyBuffer buffer_;
  std::shared_ptr<const void> placeholder_;
  std::array<std::byte, 128> small_{};
  std::vector<std::byte> large_;
};

/// A value, and which parameter it is for.
struct Argument {
  /// By any name that `Parameters::find` knows.
  Argument(std::string parameter, Value given)
      : name(std::move(parameter)), value(std::move(given)) {}

  /// By position: for the next parameter that has no value yet, in binding order with push
  /// constants last. A block takes one struct, or one value for each member.
  template <std::convertible_to<Value> T>
  Argument(const T& given) : value(given) {}

  std::string name;  ///< Empty for an argument by position.
  Value value;
};

/// The arguments of one call, written `{{"x", x}, {"a", 2.0f}}` or `{x, 2.0f}`, or taken from a
/// vector. It refers to them without owning them, so use it only as a function's parameter.
class ArgumentList : public std::span<const Argument> {
 public:
  ArgumentList() noexcept = default;
  ArgumentList(std::initializer_list<Argument> arguments) noexcept
      : std::span<const Argument>(arguments.begin(), arguments.size()) {}
  ArgumentList(std::span<const Argument> arguments) noexcept
      : std::span<const Argument>(arguments) {}
  ArgumentList(const std::vector<Argument>& arguments) noexcept
      : std::span<const Argument>(arguments) {}
};

}  // namespace heddle
