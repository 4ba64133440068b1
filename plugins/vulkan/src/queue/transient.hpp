// Storage that lasts for one command buffer's run, and is then used again.
#pragma once

#include "memory/buffer.hpp"

namespace heddle::vulkan {

/// Holds small data that the device reads or writes straight in coherent host memory.
class ConstantArena {
 public:
  explicit ConstantArena(Allocator& allocator) : allocator_(allocator) {}

  /// Gives a uniform binding that holds these bytes.
  [[nodiscard]] VkDescriptorBufferInfo add(std::span<const std::byte> bytes);
  /// Gives a range with any contents.
  [[nodiscard]] sdk::Slot reserve(std::uint64_t size, std::uint64_t alignment);
  void reset() noexcept { current_ = used_ = 0; }

 private:
  Allocator& allocator_;
  std::vector<std::unique_ptr<Buffer>> chunks_;
  std::size_t current_ = 0;
  std::uint64_t used_ = 0;
};

/// Gives descriptor sets where they cannot be pushed.
class DescriptorArena {
 public:
  explicit DescriptorArena(const Context& context) : context_(context) {}

  /// `descriptors` is how many the layout has, of both types together.
  [[nodiscard]] VkDescriptorSet allocate(VkDescriptorSetLayout layout, std::uint32_t descriptors);
  void reset();

 private:
  struct Pool {
    Owned<VkDescriptorPool> handle;
    std::uint32_t capacity = 0;
    std::uint32_t used = 0;
  };

  const Context& context_;
  std::vector<Pool> pools_;
  std::size_t current_ = 0;
};

}  // namespace heddle::vulkan
