// Buffers whose element type is known at run time. Most code wants <heddle/buffer.hpp>.
#pragma once

#include <memory>
#include <span>

#include <heddle/event.hpp>
#include <heddle/parameters.hpp>

namespace heddle {

namespace detail {
struct BufferHandle;
}

/// What a buffer holds, as far as it takes to check it against a kernel's binding.
struct ElementType {
  /// In bytes, above 0.
  std::size_t size = 1;
  /// The type of every number in it, or `none` to be checked by size alone. The default, one byte
  /// of no type, fits every binding.
  ScalarType scalar = ScalarType::none;

  bool operator==(const ElementType&) const = default;
};

/// What a new buffer holds.
enum class Contents {
  zeros,
  undefined  ///< Saves clearing a buffer that is written before it is read.
};

/// A scoped view of a buffer's bytes in host memory. While it lives, work from other threads that
/// conflicts with it waits, and such work from the thread that made it is an error.
class HEDDLE_API AnyMapping {
 public:
  /// Maps nothing.
  AnyMapping() noexcept = default;
  AnyMapping(AnyMapping&& other) noexcept;
  AnyMapping& operator=(AnyMapping other) noexcept;
  ~AnyMapping();

  /// The bytes. Do not write to those of an `Access::read` mapping.
  [[nodiscard]] std::span<std::byte> bytes() const noexcept { return bytes_; }

 private:
  friend detail::Internals;
  Event event_;
  std::span<std::byte> bytes_;
};

/// A handle to a range of a buffer. `Buffer<T>` documents the calls that the two share.
class HEDDLE_API AnyBuffer {
 public:
  /// An empty buffer of bytes.
  AnyBuffer() noexcept = default;

  /// The number of elements.
  [[nodiscard]] std::size_t size() const noexcept { return state_ ? size_ / element_.size : 0; }

  /// The number of bytes.
  [[nodiscard]] std::size_t size_bytes() const noexcept { return state_ ? size_ : 0; }

  /// What it is checked as when it is given to a kernel.
  [[nodiscard]] ElementType element_type() const noexcept { return element_; }

  /// Whether writing through this handle is refused.
  [[nodiscard]] bool is_read_only() const noexcept { return read_only_; }

  /// Whether the two handles share any byte.
  [[nodiscard]] bool overlaps(const AnyBuffer& other) const noexcept;

  /// `first` and `count` are in elements.
  [[nodiscard]] AnyBuffer slice(std::size_t first, std::size_t count) const;

  /// The same bytes as a whole number of other elements.
  [[nodiscard]] AnyBuffer as(ElementType element) const;

  /// The same elements, through a handle that refuses to write.
  [[nodiscard]] AnyBuffer as_read_only() const noexcept;

  /// The span is as long as the buffer. Use `slice` for a part.
  void read(std::span<std::byte> target) const;
  void write(std::span<const std::byte> source) const;
  [[nodiscard]] Event read_async(std::span<std::byte> target) const;
  [[nodiscard]] Event write_async(std::span<const std::byte> source) const;

  /// Repeats `pattern`, whose size divides the buffer's.
  Event fill(std::span<const std::byte> pattern) const;

  /// The two have the same number of bytes.
  Event copy_from(const AnyBuffer& source) const;

  /// With `Access::write` the old contents are still there, as with `read_write`.
  [[nodiscard]] AnyMapping map(Access access) const;

  /// Waits for all work that uses the buffer, and brings host memory up to date.
  void sync() const;

 private:
  friend detail::Internals;
  std::shared_ptr<detail::BufferHandle> state_;
  std::size_t offset_ = 0;
  std::size_t size_ = 0;
  ElementType element_;
  bool read_only_ = false;
};

}  // namespace heddle
