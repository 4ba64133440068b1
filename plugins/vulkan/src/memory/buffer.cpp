#include "memory/buffer.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace heddle::vulkan {
namespace {

Owned<VkBuffer> create_padded(const Context& context, std::uint64_t size) {
  context.check_alive("create a buffer");
  const Properties& properties = context.adapter().properties;
  if (const std::uint64_t most = max_buffer_size(properties); size > most) {
    throw sdk::Error(
        HEDDLE_STATUS_OUT_OF_MEMORY,
        fmt::format("could not allocate {} bytes: the largest buffer on this device is {} bytes",
                    size, most));
  }
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = round_up(size, context.adapter().uniform_granularity()),
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
  return context.create(context.vk.CreateBuffer, context.vk.DestroyBuffer, info, "create a buffer");
}

}  // namespace

Buffer::Buffer(Allocator& allocator, std::uint64_t size, heddle_memory_kind kind)
    : context_(allocator.context()),
      size_(size),
      buffer_(create_padded(allocator.context(), size)),
      memory_(allocator.allocate(buffer_.get(), kind)) {
  const Context& context = allocator.context();
  context.check(context.vk.BindBufferMemory(context.handle(), handle(), memory_.block.memory.get(),
                                            memory_.offset),
                "bind a buffer's memory");
  if (host_visible() && allocator.is_incoherent(memory_.block.type)) {
    atom_size_ = context.adapter().limits().nonCoherentAtomSize;
  }
}

Buffer::~Buffer() {
  ++context_.destructions;
  // The buffer goes before its memory is offered to another.
  buffer_ = {};
}

void* Buffer::host_pointer() noexcept {
  return host_visible() ? memory_.block.mapping + memory_.offset : nullptr;
}

std::optional<VkMappedMemoryRange> Buffer::incoherent_range(std::uint64_t offset,
                                                            std::uint64_t size) const {
  if (atom_size_ == 0) return std::nullopt;
  const std::uint64_t begin = (memory_.offset + offset) / atom_size_ * atom_size_;
  const std::uint64_t end =
      std::min(round_up(memory_.offset + offset + size, atom_size_), memory_.block.size);
  return VkMappedMemoryRange{.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                             .memory = memory_.block.memory.get(),
                             .offset = begin,
                             .size = end - begin};
}

}  // namespace heddle::vulkan
