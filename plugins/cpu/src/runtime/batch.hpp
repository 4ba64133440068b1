#pragma once

#include <string>
#include <variant>
#include <vector>

#include <heddle/sdk/queue.hpp>

#include "entry.hpp"
#include "runtime/thread_pool.hpp"

namespace heddle::cpu {

/// A submitted batch, with all that it needs copied. It can be used again, and keeps its capacity.
class Batch {
 public:
  /// Throws `sdk::Error` if a dispatch does not fit its kernel.
  void assign(std::span<const sdk::Command> commands, sdk::Completion completion);

  /// Runs the commands in order, up to the first that fails or is stopped, and then reports.
  void run(ThreadPool& pool, Scratch& scratch) noexcept;

  /// Safe from any thread, during `run` too.
  void cancel() noexcept { stop_.store(1, std::memory_order_relaxed); }

 private:
  sdk::Dispatch keep(sdk::Dispatch dispatch);
  void execute(sdk::Dispatch dispatch, ThreadPool& pool, Scratch& scratch);
  void execute(const sdk::Copy& copy, ThreadPool& pool, Scratch& scratch);
  void execute(const sdk::Fill& fill, ThreadPool& pool, Scratch& scratch);

  /// The spans of its dispatches point into `slots_` and `scalars_`.
  std::vector<sdk::Command> commands_;
  std::vector<sdk::Slot> slots_;
  sdk::Bytes scalars_;
  /// Those of the running dispatch.
  std::vector<BindingRange> bindings_;
  std::vector<heddle_status> statuses_;
  sdk::Completion completion_;
  /// Polled by every thread of a running command.
  alignas(cache_line_size) std::atomic<std::uint32_t> stop_ = 0;
};

}  // namespace heddle::cpu
