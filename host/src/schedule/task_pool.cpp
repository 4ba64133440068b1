#include "schedule/task_pool.hpp"

#include "schedule/scheduler.hpp"

namespace heddle::detail {
namespace {

std::shared_ptr<Failure> attempt_task(const Operation& operation,
                                      const std::function<void()>& task) {
  try {
    task();
    return nullptr;
  } catch (const Error& error) {
    return std::make_shared<Failure>(
        Failure{.code = error.code(), .message = error.what(), .reports = error.reports()});
  } catch (const std::bad_alloc&) {
    return operation.make_failure(ErrorCode::out_of_memory, "out of memory");
  } catch (const std::exception& error) {
    return operation.make_failure(ErrorCode::exception, error.what());
  } catch (...) {
    return operation.make_failure(ErrorCode::exception, "it threw an unknown exception");
  }
}

}  // namespace

TaskPool::~TaskPool() {
  {
    const Scheduler::Lock held = scheduler_.lock();
    stopping_ = true;
  }
  task_arrived_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void TaskPool::expect_task() {
  if (threads_.size() < std::min(thread_limit_, expected_ + 1)) {
    threads_.emplace_back([this] { work(); });
  }
  ++expected_;
}

void TaskPool::add(Operation& operation) {
  waiting_.push_back(operation);
  task_arrived_.notify_one();
}

void TaskPool::hurry(Operation& operation) {
  if (!operation.queue_hook.is_linked()) return;
  operation.queue_hook.unlink();
  waiting_.push_front(operation);
}

bool TaskPool::owns_this_thread() const {
  return std::ranges::count(threads_, std::this_thread::get_id(), &std::thread::get_id) != 0;
}

void TaskPool::work() {
  Scheduler::Lock held = scheduler_.lock();
  for (;;) {
    task_arrived_.wait(held, [this] { return stopping_ || !waiting_.empty(); });
    if (stopping_) return;
    Operation& operation = pop(waiting_);
    std::function<void()> task = std::exchange(operation.task, nullptr);
    const bool wanted = !operation.failure;
    held.unlock();
    std::shared_ptr<Failure> failure = wanted ? attempt_task(operation, task) : nullptr;
    // It may hold the runtime's last handle. The operation is still live, so the runtime is then
    // destroyed by another thread.
    task = nullptr;
    held.lock();
    --expected_;
    if (failure) scheduler_.fail(operation, std::move(failure));
    scheduler_.resume(operation);
    scheduler_.run(held);
  }
}

}  // namespace heddle::detail
