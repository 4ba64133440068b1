#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "queue/batch.hpp"
#include "queue/recorder.hpp"

namespace heddle::vulkan {

/// A batch goes to the driver at once, unless `depth` submissions are already there. Then it waits
/// here, where it can still be cancelled, and small ones that pile up share one command buffer and
/// one `vkQueueSubmit`. A timeline semaphore counts submissions. They are retired by a thread that
/// is in `wait` if there is one, which saves a wake-up, and by the queue's own thread otherwise.
class Queue final : public sdk::Queue {
 public:
  /// Enough to keep the device busy while the host records.
  static constexpr std::size_t depth = 4;

  Queue(Context& context, Allocator& allocator);
  ~Queue() override;

  heddle_ticket submit(std::span<const sdk::Command> commands, sdk::Completion completion) override;
  bool wait(heddle_ticket ticket, std::optional<std::chrono::nanoseconds> timeout) override;
  void cancel(heddle_ticket ticket) noexcept override;

 private:
  using Deadline = std::optional<std::chrono::steady_clock::time_point>;
  using Lock = std::unique_lock<std::mutex>;

  struct Outcome {
    heddle_status status = HEDDLE_STATUS_OK;
    /// Owns the text of `reason`, since copying it could fail.
    std::exception_ptr error;
    std::string_view reason;

    /// Calls `action`, and keeps the first failure.
    template <class Action>
    void attempt(Action action) noexcept;
  };

  struct Submission {
    std::optional<Recorder> recorder;
    /// Describes what the recorder holds, if that can be submitted again.
    std::vector<std::uint64_t> recorded;
    /// Only under validation, whose checks do not see a host's wait on a timeline semaphore.
    Owned<VkFence> fence;
    std::list<Batch> batches;
    /// What it signals, or 0 if nothing of it reached the driver.
    std::uint64_t signal = 0;
    std::uint64_t submitted_ns = 0;
    Outcome outcome;
  };

  // All of these need the lock.
  [[nodiscard]] bool busy() const noexcept { return retired_ != started_; }
  void start_waiting_batches() noexcept;
  void send(Submission& submission);
  [[nodiscard]] VkCommandBuffer record(Submission& submission);
  /// Waits for one step of progress, without the lock. False if the deadline came first.
  bool advance(Lock& lock, const Deadline& deadline, bool yield_to_waiters);
  void retire(Lock& lock, VkResult result) noexcept;
  void share_findings(Submission& submission);

  [[nodiscard]] VkResult await(std::uint64_t signal, const Deadline& deadline) const noexcept;
  void retire_in_background();

  Context& context_;
  Allocator& allocator_;
  HardwareQueue& hardware_;
  Owned<VkSemaphore> timeline_;
  /// Made by the first `submit` that needs it, before that batch is shared with other threads.
  std::optional<Kernel> count_guard_;

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable callbacks_returned_;
  BarrierPlanner planner_;
  DeviceClock clock_;
  std::uint64_t next_calibration_ns_ = 0;
  std::vector<std::uint64_t> description_;
  std::array<Submission, depth> ring_;
  std::uint64_t started_ = 0;
  std::uint64_t retired_ = 0;
  std::list<Batch> waiting_;
  std::list<Batch> spare_;
  heddle_ticket last_ticket_ = 0;
  heddle_ticket completed_ticket_ = 0;
  std::size_t waiters_ = 0;
  bool calling_back_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace heddle::vulkan
