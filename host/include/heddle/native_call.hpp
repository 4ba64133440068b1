// What a native kernel is given. <heddle/simd.hpp> makes writing one with xsimd short.
#pragma once

#include <span>

#include <heddle/buffer.hpp>
#include <heddle/kernel_definition.hpp>

namespace heddle {

namespace detail {
struct NativeFrame;
}

/// One share of a launch: a box of invocations, with the launch's arguments. Parameters have the
/// names and the access that the kernel's source gives them. It is valid during the call only.
class HEDDLE_API NativeCall {
 public:
  NativeCall(const NativeCall&) = delete;
  NativeCall& operator=(const NativeCall&) = delete;

  /// The global invocation ids on an axis, 0 to 2, run from `begin` up to but not including `end`.
  /// They cover whole workgroups, so they may go past what `threads` asked for.
  [[nodiscard]] std::size_t begin(std::size_t axis = 0) const;
  [[nodiscard]] std::size_t end(std::size_t axis = 0) const;

  /// The elements of a buffer. `T` must be `const` unless the source writes the buffer.
  template <Element T>
  [[nodiscard]] std::span<T> buffer(std::string_view name) const {
    const std::span<std::byte> all =
        bytes(name, element_type_of<T>, alignof(T), !std::is_const_v<T>);
    return {reinterpret_cast<T*>(all.data()), all.size() / sizeof(T)};
  }

  /// A push constant, a member of a uniform block, or a whole block. A number is converted to `T`;
  /// anything else must have `T`'s layout.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] T value(std::string_view name) const {
    if constexpr (Number<T>) {
      return number(name).template as<T>();
    } else {
      T result{};
      copy_value(name, std::as_writable_bytes(std::span<T, 1>(&result, 1)));
      return result;
    }
  }

  /// Whether the launch has been cancelled, or has failed elsewhere. Return soon if it has.
  [[nodiscard]] bool stopped() const noexcept;

 private:
  friend detail::NativeFrame;
  explicit NativeCall(const detail::NativeFrame& frame) noexcept : frame_(frame) {}
  [[nodiscard]] std::span<std::byte> bytes(std::string_view name, ElementType element,
                                           std::size_t alignment, bool writes) const;
  [[nodiscard]] Scalar number(std::string_view name) const;
  void copy_value(std::string_view name, std::span<std::byte> target) const;

  const detail::NativeFrame& frame_;
};

}  // namespace heddle
