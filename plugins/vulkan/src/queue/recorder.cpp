#include "queue/recorder.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

#include "compiler/count_guard.hpp"
#include "compiler/launch_block.hpp"

namespace heddle::vulkan {

Recorder::Recorder(Allocator& allocator, BarrierPlanner& planner,
                   std::optional<Kernel>& count_guard)
    : allocator_(allocator),
      context_(allocator.context()),
      vk_(context_.vk),
      planner_(planner),
      count_guard_(count_guard),
      constants_(allocator),
      sets_(context_),
      timestamps_(allocator) {
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                     .queueFamilyIndex = context_.adapter().queue_family.index};
  pool_ =
      context_.create(vk_.CreateCommandPool, vk_.DestroyCommandPool, pool, "create a command pool");
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                         .commandBufferCount = 1};
  context_.check(vk_.AllocateCommandBuffers(context_.handle(), &info, &commands_),
                 "allocate a command buffer");
}

void Recorder::begin(std::size_t timed_commands, bool reusable) {
  context_.check(vk_.ResetCommandPool(context_.handle(), pool_.get(), 0), "reset a command pool");
  constants_.reset();
  sets_.reset();
  bound_ = nullptr;
  to_flush_.clear();
  to_invalidate_.clear();
  guarded_.clear();
  const VkCommandBufferBeginInfo info{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
      .flags = reusable ? 0U : VkFlags{VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT}};
  context_.check(vk_.BeginCommandBuffer(commands_, &info), "begin a command buffer");
  timestamps_.begin(commands_,
                    static_cast<std::uint32_t>(timed_commands == 0 ? 0 : timed_commands + 1));
  timestamps_.write(commands_);
}

void Recorder::add(const sdk::Command& command) {
  std::visit([this](const auto& any) { record(any); }, command);
  timestamps_.write(commands_);
}

void Recorder::record(const sdk::Dispatch& dispatch) {
  if (dispatch.indirect) {
    const sdk::Slot safe = guard(*dispatch.indirect);
    const Buffer& buffer = Buffer::from(safe.buffer);
    bind(dispatch);
    order(planner_.before_indirect(track(buffer, safe.offset, safe.size, false), accesses_));
    vk_.CmdDispatchIndirect(commands_, buffer.handle(), safe.offset);
  } else {
    bind(dispatch);
    order(planner_.before(Stage::compute, accesses_));
    const auto [x, y, z] = dispatch.group_count;
    vk_.CmdDispatch(commands_, x, y, z);
  }
}

/// Runs the guard, and gives the range of the counts that are safe to use.
sdk::Slot Recorder::guard(const sdk::IndirectCounts& counts) {
  const VkPhysicalDeviceLimits& limits = context_.adapter().limits();
  const std::uint64_t alignment =
      std::max<std::uint64_t>(limits.minStorageBufferOffsetAlignment, alignof(GuardedCounts));
  const std::uint64_t lead = counts.offset % alignment;
  const sdk::Slot guarded =
      guarded_.emplace_back(constants_.reserve(sizeof(GuardedCounts), alignment));
  const std::array slots{sdk::Slot{counts.buffer, counts.offset - lead, lead + sizeof(sdk::Dim3)},
                         guarded};
  const GuardScalars scalars{std::to_array(limits.maxComputeWorkGroupCount),
                             static_cast<std::uint32_t>(lead / sizeof(std::uint32_t))};
  record(sdk::Dispatch{.kernel = &count_guard_.value(),
                       .slots = slots,
                       .scalars = std::as_bytes(std::span(&scalars, 1)),
                       .group_count = {1, 1, 1},
                       .grid = {1, 1, 1}});
  return {guarded.buffer, guarded.offset + offsetof(GuardedCounts, safe), sizeof(sdk::Dim3)};
}

/// Sets all the state that a dispatch needs, and leaves what it touches in `accesses_`.
void Recorder::bind(const sdk::Dispatch& dispatch) {
  Kernel& kernel = Kernel::from(dispatch.kernel);
  const Program& program = kernel.program();
  const Pipeline& pipeline = kernel.pipeline_for(dispatch);

  accesses_.clear();
  descriptors_.clear();
  for (const DescriptorBinding& binding : program.bindings) {
    for (const sdk::Slot& slot : dispatch.slots.subspan(binding.first_slot, binding.count)) {
      describe_slot(dispatch, binding, slot);
    }
  }
  if (pipeline.reads_launch_block) descriptors_.push_back(describe_launch(dispatch, program));

  if (std::exchange(bound_, &pipeline) != &pipeline) {
    vk_.CmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle.get());
    bound_descriptors_.clear();
  }
  const auto range = [](const VkDescriptorBufferInfo& info) {
    return std::tuple(info.buffer, info.offset, info.range);
  };
  if (!std::ranges::equal(descriptors_, bound_descriptors_, {}, range, range)) {
    bind_descriptors(program, pipeline);
    bound_descriptors_ = descriptors_;
  }
  if (program.push_constant_size != 0) {
    // The block may end inside a word, or be absent if the kernel does not use it.
    words_.assign(program.push_constant_size / sizeof(std::uint32_t), 0);
    std::copy_n(dispatch.scalars.begin(),
                std::min<std::size_t>(dispatch.scalars.size(), program.push_constant_size),
                reinterpret_cast<std::byte*>(words_.data()));
    vk_.CmdPushConstants(commands_, pipeline.layout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                         program.push_constant_size, words_.data());
  }
}

void Recorder::describe_slot(const sdk::Dispatch& dispatch, const DescriptorBinding& binding,
                             const sdk::Slot& slot) {
  const Adapter& adapter = context_.adapter();
  // A buffer may be larger than the uniform block that it fills.
  const std::uint64_t size =
      binding.uniform ? std::min<std::uint64_t>(slot.size, adapter.limits().maxUniformBufferRange)
                      : slot.size;
  if (size == 0) {
    descriptors_.push_back(describe_empty());
    if (descriptors_.back().buffer != VK_NULL_HANDLE) {
      accesses_.push_back(track(*placeholder_, 0, placeholder_->size(), binding.writes));
    }
  } else if (slot.buffer == nullptr) {
    descriptors_.push_back(constants_.add(dispatch.scalars.subspan(slot.offset, size)));
  } else {
    const Buffer& buffer = Buffer::from(slot.buffer);
    const std::uint64_t reach = round_up(size, adapter.range_granularity());
    if (reach != size && slot.offset + size == buffer.size() && !binding.uniform &&
        adapter.features.robustness.robustBufferAccess2 != VK_FALSE) {
      zero_padding(buffer, reach - size);
    }
    descriptors_.push_back({buffer.handle(), slot.offset, size});
    accesses_.push_back(track(buffer, slot.offset, reach, binding.writes));
  }
}

VkDescriptorBufferInfo Recorder::describe_empty() {
  if (context_.adapter().features.robustness.nullDescriptor != VK_FALSE) {
    return {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
  }
  if (!placeholder_) {
    constexpr std::uint64_t size = 16;
    placeholder_ = std::make_unique<Buffer>(allocator_, size, HEDDLE_MEMORY_UPLOAD);
    std::memset(placeholder_->host_pointer(), 0, size);
  }
  return {placeholder_->handle(), 0, placeholder_->size()};
}

VkDescriptorBufferInfo Recorder::describe_launch(const sdk::Dispatch& dispatch,
                                                 const Program& program) {
  words_.assign(LaunchBlock::word_count(program.slot_count), 0);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    words_[LaunchBlock::first_group + axis] = dispatch.first_group[axis];
    words_[LaunchBlock::first_invocation + axis] =
        dispatch.first_group[axis] * program.workgroup_size[axis];
    words_[LaunchBlock::other_groups + axis] = dispatch.grid[axis] - dispatch.group_count[axis];
  }
  for (std::size_t slot = 0; slot < dispatch.slots.size(); ++slot) {
    words_[LaunchBlock::slot_sizes + slot] = static_cast<std::uint32_t>(dispatch.slots[slot].size);
  }
  return constants_.add(std::as_bytes(std::span(words_)));
}

/// A device that rounds ranges up lets a kernel read the first bytes of a buffer's padding, where
/// it must find zeros.
void Recorder::zero_padding(const Buffer& buffer, std::uint64_t size) {
  constexpr std::array<std::byte, 4> zeros{};
  const VkDescriptorBufferInfo source = constants_.add(zeros);
  const std::array accesses{track(buffer, buffer.size(), size, true)};
  order(planner_.before(Stage::transfer, accesses));
  const VkBufferCopy region{source.offset, buffer.size(), size};
  vk_.CmdCopyBuffer(commands_, source.buffer, buffer.handle(), 1, &region);
}

void Recorder::bind_descriptors(const Program& program, const Pipeline& pipeline) {
  const auto descriptor_count = static_cast<std::uint32_t>(descriptors_.size());
  VkDescriptorSet set = pipeline.pushes_descriptors
                            ? VK_NULL_HANDLE
                            : sets_.allocate(pipeline.set_layout.get(), descriptor_count);
  writes_.clear();
  const VkDescriptorBufferInfo* next = descriptors_.data();
  const auto write = [&](bool uniform, std::uint32_t count) {
    writes_.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                       .dstSet = set,
                       .dstBinding = static_cast<std::uint32_t>(writes_.size()),
                       .descriptorCount = count,
                       .descriptorType = descriptor_type(uniform),
                       .pBufferInfo = std::exchange(next, next + count)});
  };
  for (const DescriptorBinding& binding : program.bindings) write(binding.uniform, binding.count);
  if (pipeline.reads_launch_block) write(true, 1);

  const auto write_count = static_cast<std::uint32_t>(writes_.size());
  if (pipeline.pushes_descriptors) {
    vk_.CmdPushDescriptorSetKHR(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout.get(), 0,
                                write_count, writes_.data());
  } else {
    vk_.UpdateDescriptorSets(context_.handle(), write_count, writes_.data(), 0, nullptr);
    vk_.CmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout.get(), 0,
                              1, &set, 0, nullptr);
  }
}

void Recorder::record(const sdk::Copy& copy) {
  const Buffer& source = Buffer::from(copy.source);
  const Buffer& target = Buffer::from(copy.target);
  const std::array accesses{track(source, copy.source_offset, copy.size, false),
                            track(target, copy.target_offset, copy.size, true)};
  order(planner_.before(Stage::transfer, accesses));
  const VkBufferCopy region{copy.source_offset, copy.target_offset, copy.size};
  vk_.CmdCopyBuffer(commands_, source.handle(), target.handle(), 1, &region);
}

void Recorder::record(const sdk::Fill& fill) {
  const Buffer& target = Buffer::from(fill.target);
  const std::array accesses{track(target, fill.offset, fill.size, true)};
  order(planner_.before(Stage::transfer, accesses));
  vk_.CmdFillBuffer(commands_, target.handle(), fill.offset, fill.size, fill.pattern);
}

VkCommandBuffer Recorder::end() {
  if (const Buffer* target = timestamps_.copy_target()) {
    const std::array accesses{track(*target, 0, target->size(), true)};
    order(planner_.before(Stage::transfer, accesses));
    timestamps_.copy(commands_);
  }
  order(planner_.before_host());
  context_.check(vk_.EndCommandBuffer(commands_), "record a command buffer");
  return again();
}

VkCommandBuffer Recorder::again() const {
  if (!to_flush_.empty()) {
    context_.check(
        vk_.FlushMappedMemoryRanges(context_.handle(), static_cast<std::uint32_t>(to_flush_.size()),
                                    to_flush_.data()),
        "flush host memory");
  }
  return commands_;
}

void Recorder::publish_writes() const {
  if (to_invalidate_.empty()) return;
  context_.check(vk_.InvalidateMappedMemoryRanges(context_.handle(),
                                                  static_cast<std::uint32_t>(to_invalidate_.size()),
                                                  to_invalidate_.data()),
                 "invalidate host memory");
}

std::span<const sdk::Dim3> Recorder::read_counts() {
  counts_.clear();
  for (const sdk::Slot& slot : guarded_) {
    const auto* guarded = static_cast<const std::byte*>(slot.buffer->host_pointer()) + slot.offset;
    std::memcpy(&counts_.emplace_back(), guarded + offsetof(GuardedCounts, read),
                sizeof(sdk::Dim3));
  }
  return counts_;
}

Access Recorder::track(const Buffer& buffer, std::uint64_t offset, std::uint64_t size,
                       bool writes) {
  if (const auto range = buffer.incoherent_range(offset, size)) {
    // A target is flushed too, or a dirty cache line could later overwrite what the device wrote.
    to_flush_.push_back(*range);
    if (writes) to_invalidate_.push_back(*range);
  }
  return {&buffer, offset, offset + size, writes, buffer.host_visible()};
}

void Recorder::order(const std::optional<Barrier>& barrier) {
  if (!barrier) return;
  const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = barrier->source_access,
                               .dstAccessMask = barrier->target_access};
  vk_.CmdPipelineBarrier(commands_, barrier->source_stages, barrier->target_stages, 0, 1, &memory,
                         0, nullptr, 0, nullptr);
}

}  // namespace heddle::vulkan
