#pragma once

#include "kernel.hpp"
#include "queue/barriers.hpp"
#include "queue/timestamps.hpp"
#include "queue/transient.hpp"

namespace heddle::vulkan {

/// One command buffer and all that its commands refer to. Once warm, recording allocates nothing.
class Recorder {
 public:
  /// `planner` carries what earlier command buffers of the same queue left unordered.
  /// `count_guard` must hold `count_guard_program` before an indirect dispatch is recorded.
  Recorder(Allocator& allocator, BarrierPlanner& planner, std::optional<Kernel>& count_guard);

  /// Discards the last recording, which must not be running. `timed_commands` is 0, or the number
  /// of commands that will follow.
  void begin(std::size_t timed_commands, bool reusable);

  void add(const sdk::Command& command);

  /// Gives the command buffer, ready to submit.
  [[nodiscard]] VkCommandBuffer end();

  /// The same for another run of a reusable recording.
  [[nodiscard]] VkCommandBuffer again() const;

  /// Once the command buffer has completed, lets the host see what it wrote.
  void publish_writes() const;

  /// After that, the device's clock at the start and after each command, or nothing.
  [[nodiscard]] std::span<std::uint64_t> read_ticks() { return timestamps_.read(); }

  /// Likewise the group counts that each indirect dispatch found.
  [[nodiscard]] std::span<const sdk::Dim3> read_counts();

 private:
  void record(const sdk::Dispatch& dispatch);
  void record(const sdk::Copy& copy);
  void record(const sdk::Fill& fill);
  [[nodiscard]] sdk::Slot guard(const sdk::IndirectCounts& counts);
  void bind(const sdk::Dispatch& dispatch);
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
  std::optional<Kernel>& count_guard_;
  ConstantArena constants_;
  DescriptorArena sets_;
  Timestamps timestamps_;
  /// Takes the place of empty slots on a device with no null descriptors.
  std::unique_ptr<Buffer> placeholder_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  const Pipeline* bound_ = nullptr;
  /// What that pipeline has been given.
  std::vector<VkDescriptorBufferInfo> bound_descriptors_;
  std::vector<VkMappedMemoryRange> to_flush_;
  std::vector<VkMappedMemoryRange> to_invalidate_;
  /// Where each run of the guard leaves its `GuardedCounts`.
  std::vector<sdk::Slot> guarded_;
  std::vector<sdk::Dim3> counts_;

  // Scratch space for one dispatch.
  std::vector<Access> accesses_;
  std::vector<VkDescriptorBufferInfo> descriptors_;
  std::vector<VkWriteDescriptorSet> writes_;
  std::vector<std::uint32_t> words_;
};

}  // namespace heddle::vulkan
