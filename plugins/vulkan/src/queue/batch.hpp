#pragma once

#include <heddle/sdk/queue.hpp>

namespace heddle::vulkan {

/// A copy of a submitted batch. It keeps its storage from one use to the next.
class Batch {
 public:
  /// Copies the commands. Throws `sdk::Error` for one that cannot run.
  void assign(std::span<const sdk::Command> commands, sdk::Completion completion);

  [[nodiscard]] std::span<const sdk::Command> commands() const noexcept { return commands_; }

  /// A rough measure of how long it runs: invocations, plus a share of the bytes moved.
  [[nodiscard]] double work() const noexcept { return work_; }

  /// Tells the host. A failure is the first command's, and cancels the others.
  void complete(heddle_status status, std::string_view reason) noexcept;

  heddle_ticket ticket = 0;
  bool cancelled = false;

 private:
  sdk::Completion completion_;
  std::vector<sdk::Command> commands_;
  std::vector<sdk::Slot> slots_;
  sdk::Bytes scalars_;
  std::vector<heddle_status> statuses_;
  double work_ = 0;
};

}  // namespace heddle::vulkan
