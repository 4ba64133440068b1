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
  if (stage == Stage::indirect) {
    return {VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT, 0};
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

std::optional<Barrier> BarrierPlanner::clear_way(Stage stage, std::span<const Access> accesses) {
  const StageFlags flags = flags_of(stage);
  Unordered& earlier = ahead_of_[static_cast<std::size_t>(stage)];
  if (std::ranges::none_of(accesses, [&](const Access& a) { return earlier.conflicts_with(a); })) {
    return std::nullopt;
  }
  // With no write to make visible, ordering execution is enough.
  const Barrier barrier{earlier.stages, earlier.writes, flags.stage,
                        earlier.writes != 0 ? flags.reads | flags.writes : 0};
  earlier.clear();
  return barrier;
}

void BarrierPlanner::add(Stage stage, std::span<const Access> accesses) noexcept {
  const StageFlags flags = flags_of(stage);
  for (const Access& access : accesses) {
    for (Unordered& unordered : ahead_of_) unordered.add(stage, access);
    if (access.writes && access.host_visible) {
      for_host_ = {for_host_.source_stages | flags.stage, for_host_.source_access | flags.writes,
                   VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT};
    }
  }
}

std::optional<Barrier> BarrierPlanner::before(Stage stage, std::span<const Access> accesses) {
  const std::optional<Barrier> barrier = clear_way(stage, accesses);
  add(stage, accesses);
  return barrier;
}

std::optional<Barrier> BarrierPlanner::before_indirect(const Access& counts,
                                                       std::span<const Access> accesses) {
  // Both come first, or one half of the command would seem to be ordered by the other's barrier.
  const std::optional<Barrier> first = clear_way(Stage::indirect, {&counts, 1});
  const std::optional<Barrier> second = clear_way(Stage::compute, accesses);
  add(Stage::indirect, {&counts, 1});
  add(Stage::compute, accesses);
  if (!first || !second) return first ? first : second;
  return Barrier{
      first->source_stages | second->source_stages, first->source_access | second->source_access,
      first->target_stages | second->target_stages, first->target_access | second->target_access};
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
    // As a source, the compute stage takes in the indirect one before it.
    for (const Stage stage : {Stage::compute, Stage::transfer}) {
      unordered.add(stage, {.writes = true});
    }
  }
}

}  // namespace heddle::vulkan
