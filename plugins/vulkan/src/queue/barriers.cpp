#include "queue/barriers.hpp"

#include <algorithm>

namespace heddle::vulkan {
namespace {

struct StageFlags {
  VkPipelineStageFlags stage;
  VkAccessFlags reads;
  VkAccessFlags writes;
};

constexpr StageFlags flags_of(Stage stage) {
  if (stage == Stage::compute) {
    return {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT};
  }
  return {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
          VK_ACCESS_TRANSFER_WRITE_BIT};
}

}  // namespace

bool BarrierPlanner::Unordered::conflicts_with(const Access& access) const noexcept {
  return overflowed ||
         std::ranges::any_of(std::span(accesses).first(count), [&](const Access& old) {
           return old.buffer == access.buffer && (old.writes || access.writes) &&
                  old.begin < access.end && access.begin < old.end;
         });
}

void BarrierPlanner::Unordered::add(Stage stage, const Access& access) noexcept {
  stages |= flags_of(stage).stage;
  if (access.writes) writes |= flags_of(stage).writes;
  if (overflowed) return;
  for (Access& old : std::span(accesses).first(count)) {
    if (old.buffer == access.buffer && old.writes == access.writes && old.begin <= access.end &&
        access.begin <= old.end) {
      old.begin = std::min(old.begin, access.begin);
      old.end = std::max(old.end, access.end);
      return;
    }
  }
  overflowed = count == capacity;
  if (!overflowed) accesses[count++] = access;
}

void BarrierPlanner::Unordered::clear() noexcept {
  count = 0;
  overflowed = false;
  stages = 0;
  writes = 0;
}

std::optional<Barrier> BarrierPlanner::before(Stage stage, std::span<const Access> accesses) {
  const StageFlags flags = flags_of(stage);
  Unordered& earlier = ahead_of_[static_cast<std::size_t>(stage)];
  std::optional<Barrier> barrier;
  if (std::ranges::any_of(accesses, [&](const Access& a) { return earlier.conflicts_with(a); })) {
    // With no write to make visible, ordering execution is enough.
    barrier = {earlier.stages, earlier.writes, flags.stage,
               earlier.writes != 0 ? flags.reads | flags.writes : 0};
    earlier.clear();
  }
  for (const Access& access : accesses) {
    for (Unordered& unordered : ahead_of_) unordered.add(stage, access);
    if (access.writes && access.host_visible) {
      for_host_ = {for_host_.source_stages | flags.stage, for_host_.source_access | flags.writes,
                   VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT};
    }
  }
  return barrier;
}

std::optional<Barrier> BarrierPlanner::before_host() {
  if (for_host_.source_stages == 0) return std::nullopt;
  return std::exchange(for_host_, {});
}

void BarrierPlanner::all_completed() noexcept {
  for (Unordered& unordered : ahead_of_) unordered.clear();
}

void BarrierPlanner::assume_worst() noexcept {
  for (Unordered& unordered : ahead_of_) {
    unordered.overflowed = true;
    for (const Stage stage : {Stage::compute, Stage::transfer}) {
      unordered.add(stage, {.writes = true});
    }
  }
}

}  // namespace heddle::vulkan
