// Runs a graph of operations. `Plan` adds to the graph; completions and waiting threads drive it.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>

#include "schedule/channel.hpp"
#include "schedule/task_pool.hpp"

namespace heddle::detail {

/// One lock guards the graph, the lanes and every buffer's ledger. It is never held across a long
/// copy, an allocation on a device, a submit or a wait. Calls that take a `Lock`, and those under
/// "With the lock", need it; the others take it.
class Scheduler {
 public:
  using Lock = std::unique_lock<std::mutex>;
  using Clock = std::chrono::steady_clock;
  using Deadline = std::optional<Clock::time_point>;

  Scheduler() = default;
  /// It must be idle.
  ~Scheduler();

  [[nodiscard]] Lock lock() { return Lock(mutex_); }

  /// Calls `open` on first use.
  [[nodiscard]] Channel& channel(Accelerator& device, const std::function<void()>& open);

  /// Memory of a device. If it is short, this waits for any work that keeps dropped buffers alive.
  [[nodiscard]] DeviceMemory allocate(Channel& channel, std::uint64_t size);
  void release_idle_memory();

  /// One thread for continuations, so that they run in order, and one for each core for compiles.
  [[nodiscard]] TaskPool& continuations() noexcept { return continuations_; }
  [[nodiscard]] TaskPool& compilers() noexcept { return compilers_; }

  /// Waits until the operation has retired or, for a mapping, opened. False if the deadline passed.
  bool wait(OperationRef operation, Deadline deadline);

  /// Why an operation that was waited for failed, of which the application then counts as told.
  [[nodiscard]] std::optional<Error> report(Operation& operation);

  /// As `Runtime::wait_idle`.
  void wait_for_earlier_work();

  /// Waits until no work is left and no thread is submitting. False if the deadline passed.
  bool wait_until_idle(Deadline deadline);

  void cancel(Operation& operation);
  void cancel_all();

  /// Cancels an operation, and waits until no part of it is copying the application's memory.
  void abandon(Operation& operation);

  void close_mapping(Operation& mapping);

  /// The operation's last event has gone. Gives the runtime that it kept alive.
  [[nodiscard]] std::shared_ptr<Core> drop_events(Operation& operation);

  // With the lock.

  /// A new operation, which does not start before `start_new`.
  [[nodiscard]] Operation& create(Operation::Kind kind, std::string_view label, Lane* lane);

  /// Starts those created since the last call; with `abandon`, as failures.
  void start_new(bool abandon) noexcept;

  /// Makes sure that there is a thread to run the operation's steps on the host, if it needs one.
  void provide_worker_for(const Operation& operation);

  /// Lets a lane, if there is one, and the runtime catch up if they are far behind, so that a
  /// program that never waits has bounded memory.
  void throttle(Lock& held, Lane* lane);

  /// Marks the operation, and all that need its data, as failed. The first failure stays.
  void fail(Operation& operation, std::shared_ptr<Failure> failure);
  void fail_as_cancelled(Operation& operation);

  /// The operation's step is over.
  void resume(Operation& operation) { runnable_.push_back(operation); }

  /// Takes every step that can be taken now, and submits what is ready.
  void run(Lock& held) noexcept;

 private:
  // scheduler.cpp
  void advance(Operation& operation);
  [[nodiscard]] bool begin_step(Operation& operation);
  [[nodiscard]] bool take_counts(Operation& operation);
  void enter_lane(Operation& operation);
  void retire(Operation& operation);
  void recycle(Operation& operation);
  void interrupt(Operation& operation);
  void request_cancel(Operation& operation);
  void cancel_with_parts(Operation& operation);
  void run_host_step(Lock& held);
  void work();

  // waiting.cpp
  bool wait(Lock& held, OperationRef operation, Deadline deadline);
  bool wait_for_memory(const Channel& channel);
  void refuse_endless_wait(const Operation& obstacle) const;
  bool wait_for_change(Lock& held, Deadline deadline);
  [[nodiscard]] bool idle() const;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Operation> pool_;
  OperationQueue free_;
  OperationQueue new_;
  OperationQueue runnable_;
  OperationQueue host_steps_;
  OperationList<&Operation::live_hook> live_;
  /// How many of those there are of each kind.
  std::array<std::size_t, static_cast<std::size_t>(Operation::Kind::task) + 1> live_counts_{};
  std::uint64_t last_serial_ = 0;
  std::vector<std::shared_ptr<Failure>> unreported_;

  std::condition_variable work_arrived_;
  std::thread worker_;
  bool stopping_ = false;

  std::vector<Lane*> lanes_;
  /// Guards `channels_`. It is taken before the scheduler's lock, never after.
  std::mutex opening_;
  std::vector<std::unique_ptr<Channel>> channels_;

  TaskPool continuations_{*this, 1};
  TaskPool compilers_{*this, std::max(1U, std::thread::hardware_concurrency())};
};

}  // namespace heddle::detail
