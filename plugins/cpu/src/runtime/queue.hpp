#pragma once

#include <memory>

#include "runtime/batch.hpp"

namespace heddle::cpu {

/// A task of the pool whose steps are its batches. It has no thread of its own.
class Queue final : public sdk::Queue, private Task {
 public:
  explicit Queue(ThreadPool& pool) : pool_(pool), pending_(8) {}
  ~Queue() override;

  heddle_ticket submit(std::span<const sdk::Command> commands, sdk::Completion completion) override;
  bool wait(heddle_ticket ticket, std::optional<std::chrono::nanoseconds> timeout) override;
  void cancel(heddle_ticket ticket) noexcept override;

 private:
  bool step() noexcept override;
  void make_room();
  std::unique_ptr<Batch>& pending(heddle_ticket ticket) {
    return pending_[ticket & (pending_.size() - 1)];
  }

  ThreadPool& pool_;
  /// For whichever thread runs a step.
  Scratch scratch_;

  std::mutex mutex_;
  std::condition_variable progressed_;
  /// The batches after `completed_` and up to `submitted_`, in a ring whose size is a power of two.
  /// While there is one, the queue is posted or running.
  std::vector<std::unique_ptr<Batch>> pending_;
  std::vector<std::unique_ptr<Batch>> spare_;
  heddle_ticket submitted_ = 0;
  /// The earliest ticket that a thread may be asleep for.
  heddle_ticket awaited_ = ~heddle_ticket{0};
  /// Written under the lock.
  alignas(cache_line_size) std::atomic<heddle_ticket> completed_ = 0;
};

}  // namespace heddle::cpu
