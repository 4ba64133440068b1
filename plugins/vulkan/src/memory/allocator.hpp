#pragma once

#include <list>

#include "driver/context.hpp"
#include "memory/placement.hpp"

namespace heddle::vulkan {

/// One `VkDeviceMemory`, mapped for its whole life if it is for the host.
struct Block {
  Owned<VkDeviceMemory> memory;
  std::uint32_t type;
  std::uint64_t size;
  bool dedicated;
  std::byte* mapping;
  FreeRanges ranges;
};

/// Carves buffers' memory from large blocks. It is safe to use from any thread.
class Allocator {
 public:
  /// Owns a range of a block.
  class Allocation {
   public:
    Allocation(Allocator& owner, Block& from, std::uint64_t at, std::uint64_t bytes)
        : block(from), offset(at), size(bytes), owner_(owner) {}
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation() { owner_.release(*this); }

    Block& block;
    const std::uint64_t offset;
    const std::uint64_t size;

   private:
    Allocator& owner_;
  };

  explicit Allocator(const Context& context) : context_(context) {}

  [[nodiscard]] const Context& context() const noexcept { return context_; }

  /// Finds memory for `buffer`, without binding it.
  [[nodiscard]] Allocation allocate(VkBuffer buffer, heddle_memory_kind kind);

  /// Whether the host must flush and invalidate memory of this type.
  [[nodiscard]] bool is_incoherent(std::uint32_t type) const noexcept;

  /// The number of allocations held from the driver.
  [[nodiscard]] std::size_t block_count() const;

 private:
  struct Request;

  /// These give null, or nothing, when the memory type has no room.
  std::optional<std::pair<Block*, std::uint64_t>> place(const Request& request);
  Block* add_block(const Request& request, std::uint64_t size, bool dedicated);

  void release(const Allocation& allocation) noexcept;

  const Context& context_;
  mutable std::mutex mutex_;
  std::list<Block> blocks_;
};

}  // namespace heddle::vulkan
