#pragma once

#include "kernel.hpp"
#include "queue/barriers.hpp"
#include "queue/transient.hpp"

namespace heddle::vulkan {

/// One command buffer and all that its commands refer to. Once warm, recording allocates nothing.
class Recorder {
 public:
  /// `planner` carries what earlier command buffers of the same queue left unordered.
  Recorder(Allocator& allocator, BarrierPlanner& planner);

  /// Discards the last recording, which must not be running.
  void begin();

  void record(const sdk::Dispatch& dispatch);
  void record(const sdk::Copy& copy);
  void record(const sdk::Fill& fill);

  /// Gives the command buffer, ready to submit.
  [[nodiscard]] VkCommandBuffer end();

  /// Once the command buffer has completed, lets the host see what it wrote.
  void publish_writes() const;

 private:
  void describe_slot(const sdk::Dispatch& dispatch, const DescriptorBinding& binding,
                     const sdk::Slot& slot);
  [[nodiscard]] VkDescriptorBufferInfo describe_empty();
  [[nodiscard]] VkDescriptorBufferInfo describe_launch(const sdk::Dispatch& dispatch,
                                                       const Program& program);
  void zero_padding(const Buffer& buffer, std::uint64_t size);
  void bind_descriptors(const Program& program, const Pipeline& pipeline);

  [[nodiscard]] Access track(const Buffer& buffer, std::uint64_t offset, std::uint64_t size,
                             bool writes);
  void order(const std::optional<Barrier>& barrier);

  Allocator& allocator_;
  const Context& context_;
  const DeviceFunctions& vk_;
  BarrierPlanner& planner_;
  ConstantArena constants_;
  DescriptorArena sets_;
  /// Takes the place of empty slots on a device with no null descriptors.
  std::unique_ptr<Buffer> placeholder_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  const Pipeline* bound_ = nullptr;
  std::vector<VkMappedMemoryRange> to_flush_;
  std::vector<VkMappedMemoryRange> to_invalidate_;

  // Scratch space for one dispatch.
  std::vector<Access> accesses_;
  std::vector<VkDescriptorBufferInfo> descriptors_;
  std::vector<VkWriteDescriptorSet> writes_;
  std::vector<std::uint32_t> words_;
};

}  // namespace heddle::vulkan
