#include "memory/placement.hpp"

#include <algorithm>
#include <bit>

namespace heddle::vulkan {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr std::uint64_t first_block_size = 16 * mebibyte;
constexpr std::uint64_t largest_block_size = 256 * mebibyte;

/// With fewer allocations left than this, a driver's mere preference for one is not followed.
constexpr std::uint32_t spare_allocations = 1024;

/// Lower is better. Nothing means that the type cannot serve.
std::optional<int> cost(VkMemoryPropertyFlags flags, heddle_memory_kind kind, bool discrete) {
  const bool local = (flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
  const bool visible = (flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0;
  const bool coherent = (flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) != 0;
  const bool cached = (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT) != 0;
  constexpr VkMemoryPropertyFlags ordinary =
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  if ((flags & ~ordinary) != 0) return std::nullopt;

  switch (kind) {
    case HEDDLE_MEMORY_UPLOAD:
      // Memory that is both local and visible is often a small window into a discrete GPU.
      if (!visible || !coherent) return std::nullopt;
      return 2 * local + cached;
    case HEDDLE_MEMORY_READBACK:
      if (!visible) return std::nullopt;
      return 4 * !cached + 2 * local + !coherent;
    default:
      // Kernels on a discrete GPU would crawl over the bus: better to report that memory is short.
      if (!local && discrete) return std::nullopt;
      return 4 * !local + 2 * visible + cached;
  }
}

}  // namespace

std::vector<std::uint32_t> rank_memory_types(const Properties& properties, heddle_memory_kind kind,
                                             std::uint32_t allowed) {
  const bool discrete = properties.core.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  const auto cost_of = [&](std::uint32_t type) {
    return cost(properties.memory.memoryTypes[type].propertyFlags, kind, discrete);
  };
  std::vector<std::uint32_t> types;
  for (std::uint32_t type = 0; type < properties.memory.memoryTypeCount; ++type) {
    if ((allowed >> type & 1U) != 0 && cost_of(type)) types.push_back(type);
  }
  // Drivers list the faster of two like types first.
  std::ranges::sort(types, {}, [&](std::uint32_t type) { return std::pair(*cost_of(type), type); });
  return types;
}

namespace {

/// Zero for each heap that cannot hold buffers for kernels.
std::vector<std::uint64_t> device_heap_sizes(const Properties& properties) {
  std::vector<std::uint64_t> sizes(VK_MAX_MEMORY_HEAPS);
  for (const std::uint32_t type : rank_memory_types(properties, HEDDLE_MEMORY_DEVICE)) {
    const std::uint32_t heap = properties.memory.memoryTypes[type].heapIndex;
    sizes[heap] = properties.memory.memoryHeaps[heap].size;
  }
  return sizes;
}

}  // namespace

std::uint64_t device_memory_size(const Properties& properties) {
  std::uint64_t total = 0;
  for (const std::uint64_t size : device_heap_sizes(properties)) total += size;
  return total;
}

std::uint64_t max_buffer_size(const Properties& properties) {
  std::uint64_t size = std::min(std::ranges::max(device_heap_sizes(properties)),
                                properties.v11.maxMemoryAllocationSize);
  if (properties.maintenance4.maxBufferSize != 0) {
    size = std::min(size, properties.maintenance4.maxBufferSize);
  }
  // Leaves room for the padding that buffers get.
  constexpr std::uint64_t most_padding = 256;
  return size / most_padding * most_padding;
}

std::optional<std::uint64_t> shared_block_size(const BlockRequest& request) {
  const std::uint64_t largest = std::min(largest_block_size, request.heap_size / 8);
  if (request.requires_dedicated || request.buffer_size > largest / 2) return std::nullopt;
  if (request.prefers_dedicated && request.allocations_left >= spare_allocations) {
    return std::nullopt;
  }
  // Blocks grow, so that a small program takes little and a large one needs few allocations.
  const std::uint64_t grown = first_block_size << std::min(request.shared_blocks, 8U);
  return std::min(largest, std::max(grown, std::bit_ceil(2 * request.buffer_size)));
}

std::optional<std::uint64_t> FreeRanges::take(std::uint64_t size, std::uint64_t alignment) {
  if (free_.capacity() < taken_ + 2) free_.reserve(2 * (taken_ + 2));
  auto best = free_.end();
  for (auto range = free_.begin(); range != free_.end(); ++range) {
    if (round_up(range->begin, alignment) + size > range->end) continue;
    if (best == free_.end() || range->end - range->begin < best->end - best->begin) best = range;
  }
  if (best == free_.end()) return std::nullopt;

  const Range whole = *best;
  const std::uint64_t offset = round_up(whole.begin, alignment);
  best->begin = offset + size;
  if (best->begin == best->end) best = free_.erase(best);
  if (offset != whole.begin) free_.insert(best, {whole.begin, offset});
  ++taken_;
  return offset;
}

void FreeRanges::give_back(std::uint64_t offset, std::uint64_t size) noexcept {
  Range freed{offset, offset + size};
  auto next = std::ranges::upper_bound(free_, offset, {}, &Range::begin);
  if (next != free_.end() && next->begin == freed.end) {
    freed.end = next->end;
    next = free_.erase(next);
  }
  if (next != free_.begin() && std::prev(next)->end == freed.begin) {
    std::prev(next)->end = freed.end;
  } else {
    free_.insert(next, freed);
  }
  --taken_;
}

}  // namespace heddle::vulkan
