// How a thread waits for operations. It does their work where it can.
#include "schedule/scheduler.hpp"
#include "schedule/storage.hpp"

namespace heddle::detail {
namespace {

using Step = Operation::Step;

constexpr std::size_t backlog_limit = 4096;
constexpr std::size_t whole_backlog_limit = 4 * backlog_limit;

/// An operation that has to move on before this one can.
const Operation& obstacle_of(Operation& operation) {
  Operation* current = &operation;
  while (current->step == Step::blocked || current->step == Step::settle) {
    auto& predecessors = current->predecessors;
    while (!predecessors.back().operation.live()) predecessors.pop_back();
    current = predecessors.back().operation.operation;
  }
  return *current;
}

std::uint64_t nanoseconds_until(Scheduler::Deadline deadline) {
  if (!deadline) return HEDDLE_WAIT_FOREVER;
  const std::chrono::nanoseconds left = *deadline - Scheduler::Clock::now();
  return static_cast<std::uint64_t>(std::max<std::int64_t>(left.count(), 0));
}

}  // namespace

bool Scheduler::wait(OperationRef operation, Deadline deadline) {
  Lock held = lock();
  return wait(held, operation, deadline);
}

bool Scheduler::wait(Lock& held, OperationRef operation, Deadline deadline) {
  bool plugin_can_wait = true;
  bool expired = false;
  for (;;) {
    Operation* wanted = operation.live();
    if (wanted == nullptr || wanted->step == Step::open) return true;
    if (expired) return false;
    if (!deadline && !host_steps_.empty()) {
      run_host_step(held);
      continue;
    }
    const Operation& obstacle = obstacle_of(*wanted);
    if (!deadline) refuse_endless_wait(obstacle);
    const Lane* lane = obstacle.step == Step::device && plugin_can_wait ? obstacle.lane : nullptr;
    if (const heddle_ticket ticket = lane != nullptr ? lane->ticket_for(obstacle) : 0) {
      held.unlock();
      const heddle_status status = lane->wait(ticket, nanoseconds_until(deadline));
      held.lock();
      plugin_can_wait = status == HEDDLE_STATUS_OK;
      expired = deadline && Clock::now() >= *deadline;
    } else {
      expired = !wait_for_change(held, deadline);
    }
  }
}

void Scheduler::refuse_endless_wait(const Operation& obstacle) const {
  const auto refuse_because = [](const std::string& reason) {
    throw Error(ErrorCode::invalid_argument, "this wait would never end: " + reason);
  };
  if (obstacle.step == Step::open && obstacle.mapping_thread == std::this_thread::get_id()) {
    refuse_because("the work needs a buffer that this thread has mapped");
  }
  if (obstacle.task_pool == &continuations_ && continuations_.owns_this_thread()) {
    refuse_because("a continuation is waiting for a continuation, and they run one at a time");
  }
}

DeviceMemory Scheduler::allocate(Channel& channel, std::uint64_t size) {
  // Work may also end between a failure and the search for some to wait for.
  for (bool last_try = false;; last_try = !wait_for_memory(channel)) {
    try {
      return channel.device.allocate(size);
    } catch (const Error& error) {
      if (last_try || error.code() != ErrorCode::out_of_memory) throw;
    }
  }
}

/// False if no work will give any back.
bool Scheduler::wait_for_memory(const Channel& channel) {
  const auto frees_memory = [&](const Operation& operation) {
    return (!operation.temporaries.empty() && &operation.lane->device() == &channel.device) ||
           std::ranges::any_of(operation.uses, [&](const Operation::Use& use) {
             return use.storage->dropped && use.storage->has_memory_on(channel);
           });
  };
  Lock held = lock();
  const auto oldest = std::ranges::find_if(live_, frees_memory);
  if (oldest == live_.end() || oldest->kind == Operation::Kind::mapping) return false;
  try {
    return wait(held, oldest->ref(), std::nullopt);
  } catch (const Error&) {
    // This thread's own mapping holds the work up.
    return false;
  }
}

bool Scheduler::wait_for_change(Lock& held, Deadline deadline) {
  if (deadline) return changed_.wait_until(held, *deadline) == std::cv_status::no_timeout;
  changed_.wait(held);
  return true;
}

std::optional<Error> Scheduler::report(Operation& operation) {
  // By now its failure no longer changes.
  if (!operation.failure) return std::nullopt;
  const Lock held = lock();
  operation.failure->root().reported = true;
  return operation.failure->error();
}

void Scheduler::abandon(Operation& operation) {
  cancel(operation);
  const auto copying = [](const Operation::Predecessor& predecessor) {
    const Operation* part = predecessor.need == Need::part ? predecessor.operation.live() : nullptr;
    return part != nullptr && part->step == Step::host;
  };
  Lock held = lock();
  changed_.wait(held, [&] { return std::ranges::none_of(operation.predecessors, copying); });
}

void Scheduler::wait_for_earlier_work() {
  Lock held = lock();
  const std::uint64_t last = last_serial_;
  const bool in_continuation = continuations_.owns_this_thread();
  const auto is_earlier_work = [&](const Operation& operation) {
    return operation.serial <= last && operation.kind != Operation::Kind::mapping &&
           !(in_continuation && operation.task_pool == &continuations_);
  };
  for (;;) {
    // The newest, since waiting for it most often covers the rest.
    const auto newest = std::find_if(live_.rbegin(), live_.rend(), is_earlier_work);
    if (newest == live_.rend()) break;
    wait(held, newest->ref(), std::nullopt);
  }
  for (const auto& failure : std::exchange(unreported_, {})) {
    if (std::exchange(failure->root().reported, true)) continue;
    throw failure->error();
  }
}

bool Scheduler::idle() const {
  return live_.empty() && std::ranges::none_of(lanes_, &Lane::submitting);
}

bool Scheduler::wait_until_idle(Deadline deadline) {
  Lock held = lock();
  while (!idle()) {
    if (!wait_for_change(held, deadline)) return idle();
  }
  return true;
}

void Scheduler::throttle(Lock& held, Lane* lane) {
  // Work that the device has cannot be blocked by a mapping. Other work can.
  const bool behind = lane != nullptr && lane->backlog >= backlog_limit;
  if (const heddle_ticket ticket = behind ? lane->newest_ticket() : 0) {
    held.unlock();
    static_cast<void>(lane->wait(ticket, HEDDLE_WAIT_FOREVER));
    held.lock();
    return;
  }
  using enum Operation::Kind;
  const auto live = [this](auto... kinds) {
    return (live_counts_[static_cast<std::size_t>(kinds)] + ...);
  };
  if (live(mapping) != 0 || live(device, host, upload, download) < whole_backlog_limit) return;
  const auto newest = std::find_if(live_.rbegin(), live_.rend(),
                                   [](const Operation& each) { return each.kind != task; });
  wait(held, newest->ref(), std::nullopt);
}

}  // namespace heddle::detail
