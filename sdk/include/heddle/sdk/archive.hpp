// Packs modules and device code into bytes, in the machine's own byte order:
//
//   Bytes code = ArchiveWriter().write(size).write(name).write(words).take();
//   ArchiveReader reader(code);
//   const auto size = reader.read<Dim3>();
//
// A value is a string, a `Pair`, a vector of values, or trivially copyable. Read values in the
// order and with the types that they were written with.
#pragma once

#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include <heddle/sdk/error.hpp>
#include <heddle/sdk/values.hpp>

namespace heddle::sdk {

namespace detail {

/// Stored as its bytes. Pointers and views are not, since their bytes mean nothing later.
template <class T>
concept ArchivedAsBytes =
    std::is_trivially_copyable_v<T> && !std::is_pointer_v<std::decay_t<T>> &&
    !requires(T view) { view.remove_prefix(0); } && !requires(T view) { view.subspan(0); };

}  // namespace detail

/// Each `write` appends one value.
class ArchiveWriter {
 public:
  template <detail::ArchivedAsBytes T>
  ArchiveWriter& write(const T& value) {
    return append(&value, sizeof value);
  }

  ArchiveWriter& write(std::string_view text) { return write(std::span(text)); }

  ArchiveWriter& write(const Pair& pair) { return write(pair.key).write(pair.value); }

  /// Read back as a vector.
  template <class T>
  ArchiveWriter& write(std::span<T> values) {
    write(std::uint64_t{values.size()});
    if constexpr (detail::ArchivedAsBytes<std::remove_const_t<T>>) {
      append(values.data(), values.size_bytes());
    } else {
      for (const T& value : values) write(value);
    }
    return *this;
  }

  template <class T>
  ArchiveWriter& write(const std::vector<T>& values) {
    return write(std::span(values));
  }

  /// Gives what has been written, and leaves the writer empty.
  [[nodiscard]] Bytes take() { return std::exchange(bytes_, {}); }

 private:
  ArchiveWriter& append(const void* data, std::size_t size) {
    const std::size_t start = bytes_.size();
    bytes_.resize(start + size);
    if (size != 0) std::memcpy(bytes_.data() + start, data, size);
    return *this;
  }

  Bytes bytes_;
};

/// Never reads outside its bytes, which must outlive it and need no alignment.
class ArchiveReader {
 public:
  /// Starts at the first value that was written.
  explicit ArchiveReader(std::span<const std::byte> bytes) : rest_(bytes) {}

  /// Gives the next value. Throws `Error` with HEDDLE_STATUS_INVALID_ARGUMENT if the bytes end
  /// too soon.
  template <class T>
  [[nodiscard]] T read() {
    T value{};
    if constexpr (detail::ArchivedAsBytes<T>) {
      extract(&value, sizeof value);
    } else if constexpr (std::is_same_v<T, Pair>) {
      value.key = read<std::string>();
      value.value = read<std::string>();
    } else {
      using Element = typename T::value_type;
      const auto count = read<std::uint64_t>();
      if constexpr (detail::ArchivedAsBytes<Element>) {
        require(count, sizeof(Element));
        value.resize(count);
        extract(value.data(), count * sizeof(Element));
      } else {
        for (std::uint64_t i = 0; i < count; ++i) value.push_back(read<Element>());
      }
    }
    return value;
  }

  /// Whether every byte has been read.
  [[nodiscard]] bool at_end() const noexcept { return rest_.empty(); }

 private:
  void require(std::uint64_t count, std::size_t size) const {
    if (count > rest_.size() / size) {
      throw Error(HEDDLE_STATUS_INVALID_ARGUMENT, "the stored module or code is truncated");
    }
  }

  void extract(void* data, std::size_t size) {
    require(size, 1);
    if (size != 0) std::memcpy(data, rest_.data(), size);
    rest_ = rest_.subspan(size);
  }

  std::span<const std::byte> rest_;
};

}  // namespace heddle::sdk
