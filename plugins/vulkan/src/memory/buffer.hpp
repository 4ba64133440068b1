#pragma once

#include <heddle/sdk/device.hpp>

#include "memory/allocator.hpp"

namespace heddle::vulkan {

/// Robustness only keeps an access inside its `VkBuffer`, and rounds sizes up, so each buffer has a
/// padded one to itself.
class Buffer final : public sdk::Buffer {
 public:
  Buffer(Allocator& allocator, std::uint64_t size, heddle_memory_kind kind);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() override;

  [[nodiscard]] static const Buffer& from(const sdk::Buffer* buffer) noexcept {
    return *static_cast<const Buffer*>(buffer);
  }

  [[nodiscard]] void* host_pointer() noexcept override;
  [[nodiscard]] VkBuffer handle() const noexcept { return buffer_.get(); }
  /// Without the padding.
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] bool host_visible() const noexcept { return memory_.block.mapping != nullptr; }

  /// What the host must flush before the device uses these bytes, and invalidate after the device
  /// has written them. Coherent memory needs neither.
  [[nodiscard]] std::optional<VkMappedMemoryRange> incoherent_range(std::uint64_t offset,
                                                                    std::uint64_t size) const;

 private:
  const Context& context_;
  std::uint64_t size_;
  Owned<VkBuffer> buffer_;
  Allocator::Allocation memory_;
  /// 0 where the host's view needs no maintenance.
  std::uint64_t atom_size_ = 0;
};

}  // namespace heddle::vulkan
