// How an operation gets from blocked to retired.
#include "schedule/scheduler.hpp"

#include <fmt/core.h>

#include "schedule/dispatches.hpp"
#include "schedule/measure.hpp"

namespace heddle::detail {
namespace {

using Kind = Operation::Kind;
using Step = Operation::Step;

/// A copy this short costs less than waking a thread for it.
constexpr std::size_t inline_copy_limit = 16 << 10;

/// Only the first that is still unreported is ever thrown.
constexpr std::size_t unreported_limit = 64;

Step next_step(Operation& operation) {
  using enum Operation::Step;
  static constexpr Step routes[][6] = {
      /* device */ {device, settle, retire},
      /* host */ {host, retire},
      /* upload */ {claim, allocate, host, device, settle, retire},
      /* download */ {claim, allocate, device, settle, host, retire},
      /* mapping */ {open, retire},
      /* task */ {task, retire}};
  return routes[static_cast<int>(operation.kind)][operation.steps_taken++];
}

/// Points the two halves of a transfer at its staging block.
void attach_staging(Operation& operation) {
  auto& copy = std::get<heddle_copy>(operation.commands.front());
  const std::span<std::byte> block(operation.staging->pointer, copy.size);
  if (operation.kind == Kind::upload) {
    operation.host_copy.target = block;
    copy.source = operation.staging->handle.get();
  } else {
    copy.target = operation.staging->handle.get();
    operation.host_copy.source = block;
  }
}

/// An operation that only stands for its parts is cancelled through them.
bool has_work(const Operation& operation) {
  return operation.kind == Kind::host ? !operation.host_copy.target.empty()
                                      : operation.kind != Kind::mapping;
}

}  // namespace

Scheduler::~Scheduler() {
  {
    const Lock held = lock();
    stopping_ = true;
  }
  work_arrived_.notify_one();
  if (worker_.joinable()) worker_.join();
}

Channel& Scheduler::channel(Accelerator& device, const std::function<void()>& open) {
  const std::lock_guard opening(opening_);
  for (const auto& channel : channels_) {
    if (&channel->device == &device) return *channel;
  }
  const auto location = static_cast<Location>(channels_.size() + 1);
  if (location == location_limit) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("a runtime can use at most {} devices", location_limit - 1));
  }
  open();
  Channel& channel = *channels_.emplace_back(std::make_unique<Channel>(*this, device, location));
  const Lock held = lock();
  lanes_.push_back(&channel.compute);
  if (channel.transfer) lanes_.push_back(&*channel.transfer);
  return channel;
}

void Scheduler::release_idle_memory() {
  const std::lock_guard opening(opening_);
  for (const auto& channel : channels_) channel->device.release_idle_memory();
}

Operation& Scheduler::create(Kind kind, std::string_view label, Lane* lane) {
  Operation& operation = free_.empty() ? pool_.emplace_back(*this) : pop(free_);
  operation.kind = kind;
  operation.serial = ++last_serial_;
  operation.label = label;
  operation.lane = lane;
  operation.retired.store(false, std::memory_order_relaxed);
  if (lane != nullptr) ++lane->backlog;
  live_.push_back(operation);
  ++live_counts_[static_cast<std::size_t>(kind)];
  new_.push_back(operation);
  return operation;
}

void Scheduler::start_new(bool abandon) noexcept {
  while (!new_.empty()) {
    Operation& operation = pop(new_);
    if (abandon) fail(operation, operation.make_failure(ErrorCode::out_of_memory, "out of memory"));
    if (operation.blockers == 0) resume(operation);
  }
}

void Scheduler::provide_worker_for(const Operation& operation) {
  if (worker_.joinable()) return;
  if (operation.staging_pool != nullptr || operation.host_copy.target.size() > inline_copy_limit) {
    worker_ = std::thread([this] { work(); });
  }
}

void Scheduler::run(Lock& held) noexcept {
  for (bool submitted = true; submitted;) {
    while (!runnable_.empty()) advance(pop(runnable_));
    changed_.notify_all();
    // After a submit the lock has been away, so the search starts again.
    submitted = false;
    for (std::size_t i = 0; !submitted && i < lanes_.size(); ++i)
      submitted = lanes_[i]->submit(held);
  }
}

void Scheduler::advance(Operation& operation) {
  do {
    if (operation.step == Step::allocate && !operation.failure) attach_staging(operation);
    operation.step = next_step(operation);
  } while (!begin_step(operation));
}

/// False if the step is over at once.
bool Scheduler::begin_step(Operation& operation) {
  if (operation.step == Step::settle) return operation.unfinished != 0;
  if (operation.step == Step::retire) {
    retire(operation);
    return true;
  }
  if (operation.cancel_requested) fail_as_cancelled(operation);
  if (operation.step == Step::task) {
    operation.task_pool->add(operation);
    return true;
  }
  if (operation.failure) return false;
  switch (operation.step) {
    case Step::claim: return !operation.staging_pool->claim(operation);
    case Step::open: return !operation.mapping_closed;
    case Step::device:
      if (operation.awaits_counts && !take_counts(operation)) return false;
      enter_lane(operation);
      return true;
    case Step::allocate:
      if (operation.staging->handle) return false;
      break;
    default:
      if (operation.host_copy.target.size() > inline_copy_limit) break;
      operation.host_copy.run();
      return false;
  }
  host_steps_.push_back(operation);
  work_arrived_.notify_one();
  return true;
}

/// False if there is nothing to run.
bool Scheduler::take_counts(Operation& operation) {
  try {
    expand_indirect(operation);
  } catch (const Error& error) {
    fail(operation, operation.make_failure(error.code(), error.what()));
  }
  return !operation.failure && !operation.commands.empty();
}

void Scheduler::enter_lane(Operation& operation) {
  operation.lane->add(operation);
  operation.entered_lane = true;
  for (Operation::Successor& successor : operation.successors) {
    Operation& next = *successor.operation;
    if (!next.can_queue_behind(operation)) continue;
    successor.blocked = false;
    if (--next.blockers == 0) resume(next);
  }
}

void Scheduler::retire(Operation& operation) {
  if (operation.failure) {
    for (const Operation::Use& use : operation.uses) use.storage->ledger.undo(operation, use);
  }
  for (const Operation::Successor& successor : operation.successors) {
    Operation& next = *successor.operation;
    --next.unfinished;
    const bool unblocked = successor.blocked && --next.blockers == 0;
    if (unblocked || (next.step == Step::settle && next.unfinished == 0)) resume(next);
  }
  if (operation.staging != nullptr) {
    if (Operation* next = operation.staging_pool->release(*operation.staging)) resume(*next);
  }
  if (operation.lane != nullptr) operation.lane->backlog -= 1 + operation.extra_backlog;
  record_end(operation);
  operation.live_hook.unlink();
  --live_counts_[static_cast<std::size_t>(operation.kind)];
  operation.release_resources();
  operation.retired.store(true, std::memory_order_release);
  if (!operation.owner) recycle(operation);
}

void Scheduler::recycle(Operation& operation) {
  if (operation.failure && operation.had_event) {
    std::erase_if(unreported_, [](const auto& failure) { return failure->root().reported; });
    if (unreported_.size() < unreported_limit) unreported_.push_back(std::move(operation.failure));
  }
  static_cast<OperationState&>(operation) = {};
  free_.push_front(operation);
}

std::shared_ptr<Core> Scheduler::drop_events(Operation& operation) {
  const Lock held = lock();
  std::shared_ptr<Core> owner = std::move(operation.owner);
  if (operation.retired.load(std::memory_order_relaxed)) recycle(operation);
  return owner;
}

void Scheduler::fail(Operation& operation, std::shared_ptr<Failure> failure) {
  if (operation.failure) return;
  operation.failure = std::move(failure);
  // A chain of dependants can be too long for recursion.
  for (std::vector<Operation*> failed{&operation}; !failed.empty();) {
    Operation& current = *failed.back();
    failed.pop_back();
    interrupt(current);
    for (const Operation::Successor& successor : current.successors) {
      Operation& next = *successor.operation;
      if (successor.need == Need::order || next.failure) continue;
      next.failure = next.follow_failure(current.failure, successor.need);
      failed.push_back(&next);
    }
  }
}

void Scheduler::fail_as_cancelled(Operation& operation) {
  fail(operation, operation.make_cancellation());
}

/// Ends the step that a failed operation is waiting to take.
void Scheduler::interrupt(Operation& operation) {
  if (operation.batch) {
    operation.lane->cancel_batch_of(operation);
  } else if (operation.step == Step::task) {
    operation.task_pool->hurry(operation);
  } else if (operation.queue_hook.is_linked() && operation.step != Step::blocked) {
    operation.queue_hook.unlink();
    resume(operation);
  }
}

void Scheduler::request_cancel(Operation& operation) {
  if (!has_work(operation)) return;
  operation.cancel_requested = true;
  if (operation.batch) {
    operation.lane->cancel_batch_of(operation);
  } else if (operation.step == Step::blocked || operation.queue_hook.is_linked()) {
    fail_as_cancelled(operation);
  }
}

void Scheduler::cancel_with_parts(Operation& operation) {
  for (const Operation::Predecessor& predecessor : operation.predecessors) {
    Operation* part = predecessor.need == Need::part ? predecessor.operation.live() : nullptr;
    if (part != nullptr) cancel_with_parts(*part);
  }
  request_cancel(operation);
}

void Scheduler::cancel(Operation& operation) {
  Lock held = lock();
  if (operation.retired.load(std::memory_order_relaxed)) return;
  cancel_with_parts(operation);
  run(held);
}

void Scheduler::cancel_all() {
  Lock held = lock();
  for (Operation& operation : live_) request_cancel(operation);
  run(held);
}

void Scheduler::close_mapping(Operation& mapping) {
  Lock held = lock();
  mapping.mapping_closed = true;
  if (mapping.step == Step::open) resume(mapping);
  run(held);
}

void Scheduler::run_host_step(Lock& held) {
  Operation& operation = pop(host_steps_);
  const bool allocating = operation.step == Step::allocate;
  std::shared_ptr<Failure> failure;
  held.unlock();
  const std::int64_t start = meter_now();
  try {
    allocating ? operation.staging_pool->allocate(*operation.staging) : operation.host_copy.run();
  } catch (const Error& error) {
    failure = operation.make_failure(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    failure = operation.make_failure(ErrorCode::out_of_memory, "out of memory");
  }
  const TimeSpan span{start, meter_now()};
  held.lock();
  if (!allocating) operation.cost += span.length();
  if (failure) fail(operation, std::move(failure));
  resume(operation);
  run(held);
}

void Scheduler::work() {
  Lock held = lock();
  for (;;) {
    work_arrived_.wait(held, [this] { return stopping_ || !host_steps_.empty(); });
    if (stopping_) return;
    run_host_step(held);
  }
}

}  // namespace heddle::detail
