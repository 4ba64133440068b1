#include "graph/recorder.hpp"

#include "schedule/buffer_work.hpp"
#include "schedule/dispatches.hpp"

namespace heddle::detail {
namespace {

/// Recording follows the thread, so that code which knows nothing of graphs can be recorded.
thread_local Recorder* innermost_recorder = nullptr;

}  // namespace

Recorder::Recorder(const Core& core) noexcept
    : core_(core), outer_(std::exchange(innermost_recorder, this)) {}

Recorder::~Recorder() { innermost_recorder = outer_; }

Recorder* Recorder::of(const Core& core) noexcept {
  Recorder* recorder = innermost_recorder;
  while (recorder != nullptr && &recorder->core_ != &core) recorder = recorder->outer_;
  return recorder;
}

std::size_t Recorder::operand_for(Region region, bool written) {
  std::vector<Operand>& all = recording_.operands;
  const auto [entry, added] =
      operands_.try_emplace({region.storage, region.range.begin, region.range.end}, all.size());
  if (added) all.push_back({region.storage->shared_from_this(), region.range});
  all[entry->second].written |= written;
  return entry->second;
}

void Recorder::launch(const LaunchTarget& target, const Launch& launch,
                      std::span<const OpenScalar> open) {
  check_grid(launch.grid, target.channel().device.info());
  std::vector<std::byte>& scalars = recording_.scalars;
  LaunchNode node{.target = target,
                  .slots = {launch.slots.begin(), launch.slots.end()},
                  .scalars = {scalars.size(), scalars.size() + launch.scalars.size()},
                  .open_scalars = {open.begin(), open.end()},
                  .grid = launch.grid,
                  .shared_memory_size = launch.shared_memory_size};
  scalars.insert(scalars.end(), launch.scalars.begin(), launch.scalars.end());
  for (const BufferUse& use : launch.buffers) {
    node.buffers.push_back({operand_for(use.region, use.writes()), use.access, use.slot});
  }
  if (launch.counts) node.counts = operand_for(*launch.counts, false);
  recording_.nodes.emplace_back(std::move(node));
}

void Recorder::copy(Region source, Region target) {
  recording_.nodes.emplace_back(CopyNode{operand_for(source, false), operand_for(target, true)});
}

void Recorder::fill(Region target, std::span<const std::byte> pattern) {
  recording_.nodes.emplace_back(
      FillNode{operand_for(target, true), {pattern.begin(), pattern.end()}});
}

Recording Recorder::finish() && {
  recording_.segments = find_segments(recording_);
  return std::move(recording_);
}

Event issue_launch(const std::shared_ptr<Core>& core, const LaunchTarget& target,
                   const Launch& launch, std::span<const OpenScalar> open) {
  Recorder* recorder = Recorder::of(*core);
  if (recorder == nullptr) return plan_launch(core, target, launch);
  recorder->launch(target, launch, open);
  return {};
}

Event issue_copy(const std::shared_ptr<Core>& core, Region source, Region target) {
  Recorder* recorder = Recorder::of(*core);
  if (recorder == nullptr) return plan_copy(core, source, target);
  recorder->copy(source, target);
  return {};
}

Event issue_fill(const std::shared_ptr<Core>& core, Region target,
                 std::span<const std::byte> pattern) {
  Recorder* recorder = Recorder::of(*core);
  if (recorder == nullptr) return plan_fill(core, target, pattern);
  recorder->fill(target, pattern);
  return {};
}

}  // namespace heddle::detail
