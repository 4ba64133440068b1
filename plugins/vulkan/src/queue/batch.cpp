#include "queue/batch.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>

#include <fmt/core.h>

#include "kernel.hpp"

namespace heddle::vulkan {
namespace {

double volume(const sdk::Dim3& size) { return static_cast<double>(size[0]) * size[1] * size[2]; }

double work_of(const sdk::Dispatch& dispatch) {
  if (dispatch.indirect) return std::numeric_limits<double>::infinity();
  return volume(dispatch.group_count) *
         volume(Kernel::from(dispatch.kernel).program().workgroup_size);
}

double work_of(const auto& transfer) {
  constexpr double bytes_per_invocation = 4;
  return static_cast<double>(transfer.size) / bytes_per_invocation;
}

std::uint64_t word_for(const void* object) { return reinterpret_cast<std::uintptr_t>(object); }

void append_words(std::vector<std::uint64_t>& words, const sdk::Dispatch& dispatch) {
  words.insert(words.end(),
               {word_for(dispatch.kernel), dispatch.slots.size(), dispatch.scalars.size()});
  for (const sdk::Dim3& axes : {dispatch.first_group, dispatch.group_count, dispatch.grid}) {
    words.insert(words.end(), axes.begin(), axes.end());
  }
  for (const sdk::Slot& slot : dispatch.slots) {
    words.insert(words.end(), {word_for(slot.buffer), slot.offset, slot.size});
  }
}

void append_words(std::vector<std::uint64_t>& words, const sdk::Copy& copy) {
  words.insert(words.end(), {word_for(copy.source), copy.source_offset, word_for(copy.target),
                             copy.target_offset, copy.size});
}

void append_words(std::vector<std::uint64_t>& words, const sdk::Fill& fill) {
  words.insert(words.end(), {word_for(fill.target), fill.offset, fill.size, fill.pattern});
}

}  // namespace

void Batch::assign(std::span<const sdk::Command> commands, sdk::Completion completion) {
  completion_ = completion;
  cancelled = false;
  commands_.assign(commands.begin(), commands.end());
  statuses_.assign(commands.size(), HEDDLE_STATUS_OK);
  reason_.clear();
  slots_.clear();
  scalars_.clear();
  work_ = 0;
  has_indirect_ = false;
  for (const sdk::Command& command : commands) {
    work_ += std::visit([](const auto& any) { return work_of(any); }, command);
    if (const auto* dispatch = std::get_if<sdk::Dispatch>(&command)) {
      // Any pipeline is built now, where a failure can be refused and no other batch waits for it.
      static_cast<void>(Kernel::from(dispatch->kernel).pipeline_for(*dispatch));
      has_indirect_ |= dispatch->indirect.has_value();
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

void Batch::describe(std::vector<std::uint64_t>& words) const {
  words.assign(1, commands_.size());
  for (const sdk::Command& command : commands_) {
    words.push_back(command.index());
    std::visit([&](const auto& any) { append_words(words, any); }, command);
  }
  if (scalars_.empty()) return;
  const std::size_t start = words.size();
  words.resize(start + scalars_.size() / sizeof words[0] + 1);
  std::memcpy(&words[start], scalars_.data(), scalars_.size());
}

void Batch::take(Findings& findings, const Adapter& adapter) {
  for (std::size_t index = 0; index < commands_.size(); ++index) {
    const auto* dispatch = std::get_if<sdk::Dispatch>(&commands_[index]);
    if (dispatch != nullptr && dispatch->indirect) {
      const sdk::Dim3 counts = findings.counts.front();
      findings.counts = findings.counts.subspan(1);
      const std::span<std::uint32_t> used = dispatch->indirect->used;
      std::copy_n(counts.begin(), used.size(), used.begin());
      check_counts(index, counts, adapter);
    }
    if (findings.times.empty()) continue;
    if (timed() && statuses_[index] == HEDDLE_STATUS_OK) {
      completion_.intervals()[index] = {findings.times[0], findings.times[1]};
    }
    findings.times = findings.times.subspan(1);
  }
}

void Batch::check_counts(std::size_t index, const sdk::Dim3& counts, const Adapter& adapter) {
  const auto& limit = adapter.limits().maxComputeWorkGroupCount;
  if (volume(counts) == 0 || std::ranges::equal(counts, limit, std::less_equal())) return;
  statuses_[index] = HEDDLE_STATUS_LIMIT_EXCEEDED;
  if (!reason_.empty()) return;
  reason_ = fmt::format(
      "the indirect launch has {} x {} x {} workgroups, but the limit on {} is {} x {} x {}",
      counts[0], counts[1], counts[2], adapter.name(), limit[0], limit[1], limit[2]);
}

void Batch::complete(heddle_status status, std::string_view reason) noexcept {
  if (cancelled) {
    status = HEDDLE_STATUS_CANCELLED;
    reason = "cancelled before it was handed to the driver";
  }
  if (status == HEDDLE_STATUS_OK) return completion_(statuses_, reason_);
  // After a loss there is no telling which commands ran.
  const bool shared = status == HEDDLE_STATUS_DEVICE_LOST;
  std::ranges::fill(statuses_, shared ? status : heddle_status{HEDDLE_STATUS_CANCELLED});
  statuses_.front() = status;
  completion_(statuses_, reason);
}

}  // namespace heddle::vulkan
