// Where a buffer goes: which memory type, how large a block, and where in it. Nothing here calls
// the driver.
#pragma once

#include <optional>

#include <heddle/abi/buffer.h>

#include "driver/adapter.hpp"

namespace heddle::vulkan {

/// The memory types among the bits of `allowed` that can hold this kind of buffer, best first.
[[nodiscard]] std::vector<std::uint32_t> rank_memory_types(const Properties& properties,
                                                           heddle_memory_kind kind,
                                                           std::uint32_t allowed = ~0U);

/// The total size of the heaps that can hold buffers for kernels.
[[nodiscard]] std::uint64_t device_memory_size(const Properties& properties);

[[nodiscard]] std::uint64_t max_buffer_size(const Properties& properties);

struct BlockRequest {
  std::uint64_t buffer_size = 0;
  bool prefers_dedicated = false;
  bool requires_dedicated = false;
  std::uint64_t heap_size = 0;
  /// How many shared blocks the memory type already has.
  std::uint32_t shared_blocks = 0;
  /// How many more allocations `maxMemoryAllocationCount` allows.
  std::uint32_t allocations_left = 0;
};

/// The size of the next shared block, or nothing if the buffer should have its own allocation.
[[nodiscard]] std::optional<std::uint64_t> shared_block_size(const BlockRequest& request);

/// The unused ranges of one block. Takes the smallest that fits, and merges neighbours.
class FreeRanges {
 public:
  explicit FreeRanges(std::uint64_t size) : free_{{0, size}} {}

  /// The offset of the range that it took.
  [[nodiscard]] std::optional<std::uint64_t> take(std::uint64_t size, std::uint64_t alignment);

  void give_back(std::uint64_t offset, std::uint64_t size) noexcept;

  [[nodiscard]] bool all_free() const noexcept { return taken_ == 0; }

 private:
  struct Range {
    std::uint64_t begin;
    std::uint64_t end;
  };

  /// In rising order, with room for a gap around each taken range so that giving back cannot fail.
  std::vector<Range> free_;
  std::size_t taken_ = 0;
};

}  // namespace heddle::vulkan
