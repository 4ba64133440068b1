#include "queue/transient.hpp"

#include <algorithm>

namespace heddle::vulkan {

VkDescriptorBufferInfo ConstantArena::add(std::span<const std::byte> bytes) {
  const Adapter& adapter = allocator_.context().adapter();
  // A read just past the bytes must find zeros, and not those of another dispatch.
  const sdk::Slot slot = reserve(round_up(bytes.size(), adapter.uniform_granularity()),
                                 adapter.limits().minUniformBufferOffsetAlignment);
  std::byte* const start = static_cast<std::byte*>(slot.buffer->host_pointer()) + slot.offset;
  std::fill(std::ranges::copy(bytes, start).out, start + slot.size, std::byte{0});
  return {Buffer::from(slot.buffer).handle(), slot.offset, bytes.size()};
}

sdk::Slot ConstantArena::reserve(std::uint64_t size, std::uint64_t alignment) {
  constexpr std::uint64_t chunk_size = 64 << 10;
  std::uint64_t offset = round_up(used_, alignment);
  while (current_ < chunks_.size() && offset + size > chunks_[current_]->size()) {
    ++current_;
    offset = used_ = 0;
  }
  if (current_ == chunks_.size()) {
    chunks_.push_back(
        std::make_unique<Buffer>(allocator_, std::max(chunk_size, size), HEDDLE_MEMORY_UPLOAD));
  }
  used_ = offset + size;
  return {chunks_[current_].get(), offset, size};
}

VkDescriptorSet DescriptorArena::allocate(VkDescriptorSetLayout layout, std::uint32_t descriptors) {
  while (current_ < pools_.size() &&
         pools_[current_].used + descriptors > pools_[current_].capacity) {
    ++current_;
  }
  const DeviceFunctions& vk = context_.vk;
  if (current_ == pools_.size()) {
    // Room for any mix of types and set sizes, so that one count tells when a pool is full.
    const std::uint32_t capacity = std::max(descriptors, 512U);
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, capacity},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, capacity}};
    const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = capacity,
                                          .poolSizeCount = std::size(sizes),
                                          .pPoolSizes = sizes};
    pools_.push_back({context_.create(vk.CreateDescriptorPool, vk.DestroyDescriptorPool, info,
                                      "create a descriptor pool"),
                      capacity});
  }
  Pool& pool = pools_[current_];
  pool.used += descriptors;
  const VkDescriptorSetAllocateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                         .descriptorPool = pool.handle.get(),
                                         .descriptorSetCount = 1,
                                         .pSetLayouts = &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  context_.check(vk.AllocateDescriptorSets(context_.handle(), &info, &set),
                 "allocate a descriptor set");
  return set;
}

void DescriptorArena::reset() {
  for (Pool& pool : pools_) {
    if (std::exchange(pool.used, 0) != 0) {
      context_.vk.ResetDescriptorPool(context_.handle(), pool.handle.get(), 0);
    }
  }
  current_ = 0;
}

}  // namespace heddle::vulkan
