#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace heddle::cpu {

inline constexpr std::size_t cache_line_size = 64;

/// Zeroed memory that starts on a cache line and shares none with another block.
class Memory {
 public:
  Memory() = default;

  /// Throws `sdk::Error` when the system has no room. Large blocks take up none until touched.
  explicit Memory(std::uint64_t size);

  [[nodiscard]] std::byte* data() const noexcept { return block_.get(); }

 private:
  struct Release {
    std::size_t mapped_size;  ///< 0 for a block from the heap.
    void operator()(std::byte* block) const noexcept;
  };

  std::unique_ptr<std::byte, Release> block_;
};

/// One thread's working memory. It only grows, so a warm launch allocates nothing.
class Scratch {
 public:
  /// Gives at least `size` bytes with any contents. Throws as `Memory` does.
  [[nodiscard]] std::byte* reserve(std::uint64_t size) {
    if (size > size_) {
      memory_ = Memory(size);
      size_ = size;
    }
    return memory_.data();
  }

 private:
  Memory memory_;
  std::uint64_t size_ = 0;
};

}  // namespace heddle::cpu
