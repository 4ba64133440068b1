#pragma once

#include <atomic>
#include <condition_variable>
#include <optional>
#include <thread>
#include <vector>

#include "runtime/job.hpp"
#include "runtime/spin.hpp"

namespace heddle::cpu {

/// Serial work, done in steps by one thread at a time.
class Task {
 public:
  /// True if another step is due. After false the pool does not touch the task until it is posted
  /// again.
  virtual bool step() noexcept = 0;

 protected:
  ~Task() = default;

 private:
  friend class ThreadPool;
  Task* next_ = nullptr;
  std::uint64_t serial_ = 0;
};

/// Runs tasks, and shares out the jobs that their steps start. A thread that waits for a task can
/// take it over, and then counts as one of the pool's, so helping does not oversubscribe the cores.
/// Only when long steps hold every thread does a waiting task get one more. That thread's start,
/// and scratch memory growing, are all that allocates after construction.
class ThreadPool {
 public:
  /// Throws `sdk::Error` if the system refuses that many threads.
  explicit ThreadPool(std::uint32_t size);
  /// No task may be posted or running.
  ~ThreadPool();

  /// The task must not be posted or running already.
  void post(Task& task) noexcept;

  /// If no thread has started on the posted task, runs its steps here until `enough()` or it has no
  /// more, and gives true. The task must outlive the call.
  template <class Predicate>
  bool take_over(Task& task, Predicate enough) noexcept {
    if (!withdraw(task)) return false;
    bool more = task.step();
    while (more && !enough()) more = task.step();
    hand_back(more ? &task : nullptr);
    return true;
  }

  /// Runs a job to its end from within a step, on this thread and any that are free. Throws only if
  /// `scratch` cannot grow, and then runs nothing.
  void run(Job& job, Scratch& scratch);

  /// Whether one more running thread would take a core from the pool's work.
  [[nodiscard]] bool saturated() const noexcept {
    return busy_.load(std::memory_order_relaxed) >= size_;
  }

 private:
  struct Offer;

  /// Tasks that found every thread busy, by their serial numbers.
  struct Backlog {
    std::uint64_t oldest = 0;
    std::uint64_t newest = 0;
    Clock::time_point deadline;
  };

  void stop_workers() noexcept;
  void work() noexcept;
  void run_task(Lock& lock) noexcept;
  void join(Offer& offer, Scratch& scratch, Lock& lock) noexcept;
  bool watch(Lock& lock) noexcept;
  void sleep(Lock& lock) noexcept;

  void stand_by() noexcept;
  void relieve(Lock& lock) noexcept;

  bool withdraw(Task& task) noexcept;
  void hand_back(Task* unfinished) noexcept;
  void close(Offer& offer) noexcept;

  // These need the lock.
  void append(Task& task) noexcept;
  bool remove(Task& task) noexcept;
  [[nodiscard]] Offer* open_offer() const noexcept;
  void add_busy(int change) noexcept;
  void rouse_and_unlock(Lock& lock) noexcept;
  void add_standby();
  [[nodiscard]] bool has_overdue_task() const noexcept;
  void time_backlog() noexcept;

  const std::uint32_t size_;
  std::vector<std::thread> workers_;
  std::condition_variable work_arrived_;
  std::condition_variable helper_left_;
  std::condition_variable standby_needed_;

  alignas(cache_line_size) std::mutex mutex_;
  Task* tasks_ = nullptr;
  Offer* offers_ = nullptr;
  std::uint32_t task_count_ = 0;
  std::uint32_t watching_ = 0;
  std::uint32_t sleeping_ = 0;
  /// Sleepers that have been told to wake and have not yet done so.
  std::uint32_t roused_ = 0;
  bool stopping_ = false;
  std::optional<Backlog> backlog_;
  /// Tasks with serial numbers up to this one go to standbys.
  std::uint64_t overdue_ = 0;
  std::uint32_t idle_standbys_ = 0;

  // Written under the lock, and read without it. Each group has its own cache line, so that polling
  // one does not slow the thread that writes another.
  alignas(cache_line_size) std::atomic<std::uint32_t> busy_ = 0;
  alignas(cache_line_size) std::atomic<std::uint64_t> offers_made_ = 0;
  alignas(cache_line_size) std::atomic<std::uint64_t> tasks_posted_ = 0;
  /// The serial number of the task that has waited longest, or 0.
  std::atomic<std::uint64_t> oldest_task_ = 0;
};

}  // namespace heddle::cpu
