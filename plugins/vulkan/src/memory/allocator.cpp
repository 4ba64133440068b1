#include "memory/allocator.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace heddle::vulkan {

struct Allocator::Request {
  VkBuffer buffer;
  std::uint32_t type;
  bool mapped;
  std::uint64_t size;
  std::uint64_t alignment;
  VkMemoryDedicatedRequirements dedicated;
};

Allocator::Allocation Allocator::allocate(VkBuffer buffer, heddle_memory_kind kind) {
  const VkBufferMemoryRequirementsInfo2 query{
      .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2, .buffer = buffer};
  VkMemoryDedicatedRequirements dedicated{.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
  VkMemoryRequirements2 answer{.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2,
                               .pNext = &dedicated};
  context_.vk.GetBufferMemoryRequirements2(context_.handle(), &query, &answer);
  const VkMemoryRequirements& needs = answer.memoryRequirements;
  const Adapter& adapter = context_.adapter();

  const std::lock_guard lock(mutex_);
  for (const auto type : rank_memory_types(adapter.properties, kind, needs.memoryTypeBits)) {
    Request request{buffer,          type,     kind != HEDDLE_MEMORY_DEVICE, needs.size,
                    needs.alignment, dedicated};
    // A flush covers whole atoms, so no two buffers may share one.
    if (is_incoherent(type)) {
      request.alignment = std::max(request.alignment, adapter.limits().nonCoherentAtomSize);
    }
    auto found = place(request);
    if (!found && blocks_.remove_if([](const Block& block) { return block.ranges.all_free(); })) {
      found = place(request);
    }
    if (found) return {*this, *found->first, found->second, request.size};
  }
  const std::uint32_t most = adapter.limits().maxMemoryAllocationCount;
  throw sdk::Error(HEDDLE_STATUS_OUT_OF_MEMORY,
                   fmt::format("could not allocate {} bytes: {}", needs.size,
                               blocks_.size() >= most
                                   ? fmt::format("the driver allows only {} allocations", most)
                                   : "out of device memory"));
}

std::optional<std::pair<Block*, std::uint64_t>> Allocator::place(const Request& request) {
  const Adapter& adapter = context_.adapter();
  const VkPhysicalDeviceMemoryProperties& memory = adapter.properties.memory;
  const auto shares = [&](const Block& block) {
    return block.type == request.type && !block.dedicated &&
           (block.mapping != nullptr) == request.mapped;
  };
  const auto shared_size = shared_block_size(
      {.buffer_size = request.size,
       .prefers_dedicated = request.dedicated.prefersDedicatedAllocation != VK_FALSE,
       .requires_dedicated = request.dedicated.requiresDedicatedAllocation != VK_FALSE,
       .heap_size = memory.memoryHeaps[memory.memoryTypes[request.type].heapIndex].size,
       .shared_blocks = static_cast<std::uint32_t>(std::ranges::count_if(blocks_, shares)),
       .allocations_left =
           adapter.limits().maxMemoryAllocationCount - static_cast<std::uint32_t>(blocks_.size())});

  Block* added = shared_size ? nullptr : add_block(request, request.size, true);
  if (added == nullptr && request.dedicated.requiresDedicatedAllocation == VK_FALSE) {
    for (Block& block : blocks_) {
      if (!shares(block)) continue;
      if (const auto offset = block.ranges.take(request.size, request.alignment)) {
        return std::pair(&block, *offset);
      }
    }
  }
  if (shared_size) {
    for (auto size = *shared_size; added == nullptr && size > request.size; size /= 2) {
      added = add_block(request, size, false);
    }
    if (added == nullptr) added = add_block(request, request.size, true);
  }
  if (added == nullptr) return std::nullopt;
  return std::pair(added, *added->ranges.take(request.size, request.alignment));
}

Block* Allocator::add_block(const Request& request, std::uint64_t size, bool dedicated) {
  // Some drivers promise more than a heap holds, and fail or swap only when it is touched.
  const VkPhysicalDeviceMemoryProperties& properties = context_.adapter().properties.memory;
  const std::uint32_t heap = properties.memoryTypes[request.type].heapIndex;
  std::uint64_t used = 0;
  for (const Block& block : blocks_) {
    if (properties.memoryTypes[block.type].heapIndex == heap) used += block.size;
  }
  // A shared block leaves as much as it takes, for other kinds of buffer on a nearly full heap.
  if (used + (dedicated ? size : 2 * size) > properties.memoryHeaps[heap].size ||
      blocks_.size() >= context_.adapter().limits().maxMemoryAllocationCount) {
    return nullptr;
  }

  const VkMemoryDedicatedAllocateInfo owner{
      .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .buffer = request.buffer};
  const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  .pNext = dedicated ? &owner : nullptr,
                                  .allocationSize = size,
                                  .memoryTypeIndex = request.type};
  const DeviceFunctions& vk = context_.vk;
  VkDeviceMemory handle = VK_NULL_HANDLE;
  const VkResult result = vk.AllocateMemory(context_.handle(), &info, nullptr, &handle);
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY) {
    return nullptr;
  }
  context_.check(result, "allocate memory");
  Owned<VkDeviceMemory> memory(context_.handle(), handle, vk.FreeMemory);

  void* mapping = nullptr;
  if (request.mapped) {
    context_.check(vk.MapMemory(context_.handle(), handle, 0, VK_WHOLE_SIZE, 0, &mapping),
                   "map memory");
  }
  blocks_.push_back({std::move(memory), request.type, size, dedicated,
                     static_cast<std::byte*>(mapping), FreeRanges(size)});
  return &blocks_.back();
}

void Allocator::release(const Allocation& allocation) noexcept {
  const std::lock_guard lock(mutex_);
  Block& block = allocation.block;
  block.ranges.give_back(allocation.offset, allocation.size);
  if (!block.ranges.all_free()) return;

  // One empty block of each type stays, so that a buffer made and dropped in a loop costs little.
  const bool keep = !block.dedicated;
  blocks_.remove_if([keep, type = block.type, emptied = &block](const Block& other) {
    return &other == emptied ? !keep : keep && other.type == type && other.ranges.all_free();
  });
}

bool Allocator::is_incoherent(std::uint32_t type) const noexcept {
  const auto flags = context_.adapter().properties.memory.memoryTypes[type].propertyFlags;
  return (flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0 &&
         (flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == 0;
}

std::size_t Allocator::block_count() const {
  const std::lock_guard lock(mutex_);
  return blocks_.size();
}

}  // namespace heddle::vulkan
