#include "queue/batch.hpp"

#include <algorithm>

#include "kernel.hpp"

namespace heddle::vulkan {
namespace {

double volume(const sdk::Dim3& size) { return static_cast<double>(size[0]) * size[1] * size[2]; }

double work_of(const sdk::Dispatch& dispatch) {
  return volume(dispatch.group_count) *
         volume(Kernel::from(dispatch.kernel).program().workgroup_size);
}

double work_of(const auto& transfer) {
  constexpr double bytes_per_invocation = 4;
  return static_cast<double>(transfer.size) / bytes_per_invocation;
}

}  // namespace

void Batch::assign(std::span<const sdk::Command> commands, sdk::Completion completion) {
  completion_ = completion;
  cancelled = false;
  commands_.assign(commands.begin(), commands.end());
  statuses_.resize(commands.size());
  slots_.clear();
  scalars_.clear();
  work_ = 0;
  for (const sdk::Command& command : commands) {
    work_ += std::visit([](const auto& any) { return work_of(any); }, command);
    if (const auto* dispatch = std::get_if<sdk::Dispatch>(&command)) {
      // Any pipeline is built now, where a failure can be refused and no other batch waits for it.
      static_cast<void>(Kernel::from(dispatch->kernel).pipeline_for(*dispatch));
      slots_.insert(slots_.end(), dispatch->slots.begin(), dispatch->slots.end());
      scalars_.insert(scalars_.end(), dispatch->scalars.begin(), dispatch->scalars.end());
    }
  }

  std::span<const sdk::Slot> slots = slots_;
  std::span<const std::byte> scalars = scalars_;
  for (sdk::Command& command : commands_) {
    if (auto* dispatch = std::get_if<sdk::Dispatch>(&command)) {
      dispatch->slots = slots.first(dispatch->slots.size());
      dispatch->scalars = scalars.first(dispatch->scalars.size());
      slots = slots.subspan(dispatch->slots.size());
      scalars = scalars.subspan(dispatch->scalars.size());
    }
  }
}

void Batch::complete(heddle_status status, std::string_view reason) noexcept {
  if (cancelled) {
    status = HEDDLE_STATUS_CANCELLED;
    reason = "cancelled before it was handed to the driver";
  }
  // After a loss there is no telling which commands ran.
  const bool shared = status == HEDDLE_STATUS_OK || status == HEDDLE_STATUS_DEVICE_LOST;
  std::ranges::fill(statuses_, shared ? status : heddle_status{HEDDLE_STATUS_CANCELLED});
  statuses_.front() = status;
  completion_(statuses_, reason);
}

}  // namespace heddle::vulkan
