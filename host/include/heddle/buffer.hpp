#pragma once

#include <array>
#include <utility>
#include <vector>

#include <heddle/any_buffer.hpp>

namespace heddle {

/// A type that a buffer can hold. A kernel's `bool` takes four bytes, so use `std::uint32_t`.
template <class T>
concept Element = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> &&
                  !std::is_same_v<std::remove_cv_t<T>, bool>;

/// The type of every number in a `T`, or `none` to check `T` by its size alone. Specialise it for
/// your own vector types that have no padding, to have them checked in full.
template <class T>
inline constexpr ScalarType component_type_of = ScalarType::none;
template <Number T>
inline constexpr ScalarType component_type_of<T> = scalar_type_of<T>;
template <class T, std::size_t N>
inline constexpr ScalarType component_type_of<std::array<T, N>> = component_type_of<T>;

/// How a `Buffer<T>` is checked against a binding.
template <Element T>
inline constexpr ElementType element_type_of{sizeof(T), component_type_of<std::remove_cv_t<T>>};

/// A scoped view of a buffer's elements in host memory; a contiguous range. See `AnyMapping`.
template <Element T>
class Mapping {
 public:
  /// Maps nothing.
  Mapping() noexcept = default;

  /// The elements, as in `std::span`.
  [[nodiscard]] T* data() const noexcept { return reinterpret_cast<T*>(any_.bytes().data()); }
  [[nodiscard]] std::size_t size() const noexcept { return any_.bytes().size() / sizeof(T); }
  [[nodiscard]] T* begin() const noexcept { return data(); }
  [[nodiscard]] T* end() const noexcept { return data() + size(); }
  T& operator[](std::size_t index) const noexcept { return data()[index]; }

 private:
  template <Element>
  friend class Buffer;
  explicit Mapping(AnyMapping any) : any_(std::move(any)) {
    if (reinterpret_cast<std::uintptr_t>(any_.bytes().data()) % alignof(T) != 0) {
      throw Error(ErrorCode::invalid_argument,
                  "cannot map a buffer that starts at an address not aligned for its element");
    }
  }
  AnyMapping any_;
};

/// A handle to an array that belongs to no device: Heddle moves it to where it is needed. Copies
/// and slices share the elements, and are safe to use from any thread. All calls and launches take
/// effect as if one by one, in the order made. `Buffer<const T>` is read-only, and
/// `Buffer<std::byte>` fits every binding.
template <Element T>
class Buffer {
 public:
  using value_type = std::remove_cv_t<T>;

  /// An empty buffer.
  Buffer() : Buffer(AnyBuffer()) {}

  /// Takes the bytes of any buffer as elements of `T`. They must be a whole number.
  explicit Buffer(const AnyBuffer& any)
      : any_((writable ? any : any.as_read_only()).as(element_type_of<T>)) {}

  /// A read-only handle to a writable buffer.
  template <class U>
    requires(std::is_same_v<const U, T> && !std::is_const_v<U>)
  Buffer(const Buffer<U>& other) : any_(other.any().as_read_only()) {}

  /// The same buffer, typed at run time.
  [[nodiscard]] const AnyBuffer& any() const noexcept { return any_; }
  operator const AnyBuffer&() const noexcept { return any_; }

  /// Its length, which never changes.
  [[nodiscard]] std::size_t size() const noexcept { return any_.size_bytes() / sizeof(T); }
  [[nodiscard]] std::size_t size_bytes() const noexcept { return any_.size_bytes(); }
  [[nodiscard]] bool empty() const noexcept { return size_bytes() == 0; }

  /// `count` elements from any `first`, or all from `first` on. A kernel sees only those.
  [[nodiscard]] Buffer slice(std::size_t first, std::size_t count) const {
    return Buffer(any_.slice(first, count));
  }
  [[nodiscard]] Buffer slice(std::size_t first) const {
    return slice(first, first < size() ? size() - first : 0);
  }

  /// The same bytes as a whole number of `U`.
  template <Element U>
  [[nodiscard]] auto as() const {
    return Buffer<std::conditional_t<writable, U, const U>>(any_);
  }

  /// Waits for what writes the buffer and gives its elements. Throws if that work failed.
  [[nodiscard]] std::vector<value_type> read() const {
    std::vector<value_type> values(size());
    read(values);
    return values;
  }

  /// The same, for `target.size()` elements from `first`.
  void read(std::span<value_type> target, std::size_t first = 0) const {
    any_.slice(first, target.size()).read(std::as_writable_bytes(target));
  }

  /// As `read`, but returns at once. Keep `target` valid and untouched until the event is done.
  [[nodiscard]] Event read_async(std::span<value_type> target, std::size_t first = 0) const {
    return any_.slice(first, target.size()).read_async(std::as_writable_bytes(target));
  }

  /// Replaces `source.size()` elements from `first`. `source` has been consumed when it returns.
  void write(std::span<const value_type> source, std::size_t first = 0) const
    requires(!std::is_const_v<T>)
  {
    any_.slice(first, source.size()).write(std::as_bytes(source));
  }
  void write(std::initializer_list<value_type> source, std::size_t first = 0) const
    requires(!std::is_const_v<T>)
  {
    write(std::span(source), first);
  }

  /// As `write`, but returns at once. Keep `source` valid and unchanged until the event is done.
  [[nodiscard]] Event write_async(std::span<const value_type> source, std::size_t first = 0) const
    requires(!std::is_const_v<T>)
  {
    return any_.slice(first, source.size()).write_async(std::as_bytes(source));
  }

  /// Sets every element, asynchronously.
  Event fill(const value_type& value) const
    requires(!std::is_const_v<T>)
  {
    return any_.fill(std::as_bytes(std::span<const value_type, 1>(&value, 1)));
  }

  /// Copies a buffer of the same length, asynchronously. The two may overlap.
  Event copy_from(const Buffer<const value_type>& source) const
    requires(!std::is_const_v<T>)
  {
    return any_.copy_from(source.any());
  }

  /// Waits for earlier work and gives the elements in host memory, to read and, unless `T` is
  /// const, to write.
  [[nodiscard]] Mapping<T> map() const {
    return Mapping<T>(any_.map(writable ? Access::read_write : Access::read));
  }

  /// As `map`, for reading only. Devices keep their copies, and may read meanwhile.
  [[nodiscard]] Mapping<const T> map_read() const {
    return Mapping<const T>(any_.map(Access::read));
  }

  /// Waits for all work that uses the buffer and brings host memory up to date. After it, borrowed
  /// memory holds the results and may be freed.
  void sync() const { any_.sync(); }

 private:
  static constexpr bool writable = !std::is_const_v<T>;
  AnyBuffer any_;
};

}  // namespace heddle
