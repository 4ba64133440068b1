#pragma once

#include <condition_variable>

#include "schedule/operation.hpp"

namespace heddle::detail {

/// Threads that run operations' tasks, in the order that they become ready. A task runs and is
/// destroyed without the scheduler's lock, which guards all the rest.
class TaskPool {
 public:
  TaskPool(Scheduler& scheduler, std::size_t thread_limit)
      : scheduler_(scheduler), thread_limit_(thread_limit) {}
  /// It must be idle. Takes the lock.
  ~TaskPool();

  /// Call it before making an operation for the pool. It starts a thread if all may be busy.
  void expect_task();

  /// A failed operation comes here too, to have its task destroyed.
  void add(Operation& operation);

  /// Moves an operation that is waiting to the head of the line.
  void hurry(Operation& operation);

  [[nodiscard]] bool owns_this_thread() const;

 private:
  void work();

  Scheduler& scheduler_;
  std::size_t thread_limit_;
  std::size_t expected_ = 0;
  OperationQueue waiting_;
  std::condition_variable task_arrived_;
  std::vector<std::thread> threads_;
  bool stopping_ = false;
};

}  // namespace heddle::detail
