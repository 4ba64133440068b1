#include "queue/timestamps.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace heddle::vulkan {

std::optional<DeviceClock::Reading> read_both_clocks(const Context& context) {
  if (!context.adapter().calibrates_clocks) return std::nullopt;
  constexpr VkStructureType type = VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT;
  const VkCalibratedTimestampInfoEXT clocks[] = {
      {type, nullptr, VK_TIME_DOMAIN_DEVICE_EXT},
      {type, nullptr, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT}};
  std::uint64_t values[std::size(clocks)]{};
  std::uint64_t deviation_ns = 0;
  const VkResult result = context.vk.GetCalibratedTimestampsEXT(context.handle(), std::size(clocks),
                                                                clocks, values, &deviation_ns);
  // The thread may have lost the processor between the two.
  constexpr std::uint64_t most_deviation_ns = 200'000;
  if (result != VK_SUCCESS || deviation_ns > most_deviation_ns) return std::nullopt;
  return DeviceClock::Reading{values[0], values[1]};
}

Timestamps::Timestamps(Allocator& allocator)
    : allocator_(allocator),
      context_(allocator.context()),
      on_host_(context_.adapter().features.v12.hostQueryReset != VK_FALSE &&
               context_.adapter().properties.core.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) {}

void Timestamps::grow(std::uint32_t capacity) {
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = capacity};
  const DeviceFunctions& vk = context_.vk;
  // Should a step fail, the next `begin` starts again.
  ticks_.clear();
  pool_ = context_.create(vk.CreateQueryPool, vk.DestroyQueryPool, info, "create a query pool");
  if (!on_host_) {
    copies_ = std::make_unique<Buffer>(allocator_, capacity * sizeof(std::uint64_t),
                                       HEDDLE_MEMORY_READBACK);
  }
  ticks_.resize(capacity);
}

void Timestamps::begin(VkCommandBuffer commands, std::uint32_t count) {
  count_ = count;
  written_ = 0;
  if (count == 0) return;
  // Enough for any submission that batches share.
  constexpr std::uint32_t least_capacity = 256;
  if (count > ticks_.size()) grow(std::max(least_capacity, std::bit_ceil(count)));
  if (on_host_) {
    context_.vk.ResetQueryPool(context_.handle(), pool_.get(), 0, count);
  } else {
    context_.vk.CmdResetQueryPool(commands, pool_.get(), 0, count);
  }
}

void Timestamps::write(VkCommandBuffer commands) {
  if (count_ == 0) return;
  context_.vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool_.get(),
                                written_++);
}

const Buffer* Timestamps::copy_target() const noexcept {
  return count_ != 0 ? copies_.get() : nullptr;
}

void Timestamps::copy(VkCommandBuffer commands) const {
  context_.vk.CmdCopyQueryPoolResults(commands, pool_.get(), 0, count_, copies_->handle(), 0,
                                      sizeof(std::uint64_t),
                                      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

std::span<std::uint64_t> Timestamps::read() {
  if (count_ == 0) return {};
  const std::span ticks = std::span(ticks_).first(count_);
  if (!on_host_) {
    std::memcpy(ticks.data(), copies_->host_pointer(), ticks.size_bytes());
    return ticks;
  }
  const VkResult result =
      context_.vk.GetQueryPoolResults(context_.handle(), pool_.get(), 0, count_, ticks.size_bytes(),
                                      ticks.data(), sizeof(std::uint64_t), VK_QUERY_RESULT_64_BIT);
  // The work itself has been done, so only a loss is its failure.
  if (result == VK_ERROR_DEVICE_LOST) context_.check(result, "read timestamps");
  return ticks.first(result == VK_SUCCESS ? count_ : 0);
}

}  // namespace heddle::vulkan
