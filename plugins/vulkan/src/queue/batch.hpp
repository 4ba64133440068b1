#pragma once

#include <heddle/sdk/queue.hpp>

#include "driver/adapter.hpp"

namespace heddle::vulkan {

/// What a submission found out about its commands, in their order.
struct Findings {
  /// On the host's clock: the start, and the end of each command. Empty if they were not timed.
  std::span<const std::uint64_t> times;
  /// Of each indirect dispatch.
  std::span<const sdk::Dim3> counts;
};

/// A copy of a submitted batch. It keeps its storage from one use to the next.
class Batch {
 public:
  /// Copies the commands. Throws `sdk::Error` for one that cannot run.
  void assign(std::span<const sdk::Command> commands, sdk::Completion completion);

  [[nodiscard]] std::span<const sdk::Command> commands() const noexcept { return commands_; }

  /// A rough measure of how long it runs: invocations, plus a share of the bytes moved.
  [[nodiscard]] double work() const noexcept { return work_; }

  [[nodiscard]] bool timed() const noexcept { return !completion_.intervals().empty(); }
  [[nodiscard]] bool has_indirect() const noexcept { return has_indirect_; }

  /// Gives words that are equal for two batches only if they record alike, while no buffer or
  /// kernel is destroyed. It must have no indirect dispatch.
  void describe(std::vector<std::uint64_t>& words) const;

  /// Once it has run, takes its share from the front of `findings`.
  void take(Findings& findings, const Adapter& adapter);

  /// Tells the host. A failure of the submission is the first command's, and cancels the others.
  void complete(heddle_status status, std::string_view reason) noexcept;

  heddle_ticket ticket = 0;
  bool cancelled = false;

 private:
  void check_counts(std::size_t index, const sdk::Dim3& counts, const Adapter& adapter);

  sdk::Completion completion_;
  std::vector<sdk::Command> commands_;
  std::vector<sdk::Slot> slots_;
  sdk::Bytes scalars_;
  std::vector<heddle_status> statuses_;
  /// Why the first command that failed by itself did so.
  std::string reason_;
  double work_ = 0;
  bool has_indirect_ = false;
};

}  // namespace heddle::vulkan
