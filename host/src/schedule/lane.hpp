#pragma once

#include "schedule/operation.hpp"

namespace heddle::detail {

/// One queue of a device, and the operations in line for it. Those that pile up while the queue is
/// full go as one batch, so a lone launch goes at once and a stream of them costs few submits.
/// The scheduler's lock guards it.
class Lane {
 public:
  /// `number` tells it from the device's other queues in metrics.
  Lane(Scheduler& scheduler, Accelerator& device, std::uint32_t number);

  [[nodiscard]] Accelerator& device() const noexcept { return device_; }

  /// Puts it behind all that are in line or in the queue.
  void add(Operation& operation) { waiting_.push_back(operation); }

  /// Submits one batch if it can, releasing the lock meanwhile.
  bool submit(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] bool submitting() const noexcept { return submitting_; }

  /// Asks the plugin to stop a submitted operation's batch, if nothing else in it is wanted.
  void cancel_batch_of(const Operation& operation);

  /// The ticket of the newest batch, or of the one to wait for to get an operation of this lane
  /// further. It is 0 if there is none yet.
  [[nodiscard]] heddle_ticket newest_ticket() const;
  [[nodiscard]] heddle_ticket ticket_for(const Operation& operation) const;

  /// The plugin's `wait`. Call it without the lock.
  [[nodiscard]] heddle_status wait(heddle_ticket ticket, std::uint64_t timeout_ns) const;

  /// The operations meant for it that have not retired.
  std::size_t backlog = 0;

 private:
  struct Batch {
    std::vector<Operation*> operations;
    std::vector<heddle_interval> intervals;
    std::int64_t submitted = 0;
    heddle_ticket ticket = 0;  ///< 0 until `submit` has returned.
    bool cancelled = false;
  };

  static void complete(void* context, const heddle_status* statuses, std::uint64_t count,
                       heddle_string reason) noexcept;
  void finish_oldest(std::span<const heddle_status> statuses, heddle_string reason);
  void gather(std::size_t index);
  [[nodiscard]] bool should_time(const Batch& batch);
  void put_back(std::span<Operation* const> operations);
  void fail(Operation& operation, heddle_status status, std::string_view reason,
            std::optional<std::size_t> command = std::nullopt);

  Scheduler& scheduler_;
  Accelerator& device_;
  std::uint32_t number_;
  std::size_t batch_limit_;
  OperationQueue waiting_;
  /// A ring, since batches complete in order.
  std::vector<Batch> batches_;
  std::size_t oldest_ = 0;
  std::size_t in_flight_ = 0;
  std::uint64_t bursts_ = 0;
  std::int64_t last_completion_ = 0;
  std::vector<const heddle_command*> commands_;
  bool submitting_ = false;
  /// Last, so that it is destroyed first: its last callback may still be returning.
  Owned<heddle_queue> queue_;
};

}  // namespace heddle::detail
