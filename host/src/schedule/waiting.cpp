// How a thread waits for operations. It does their work where it can.
#include "schedule/scheduler.hpp"

namespace heddle::detail {
namespace {

using Step = Operation::Step;

constexpr std::size_t backlog_limit = 4096;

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
    if (!deadline && obstacle.step == Step::open &&
        obstacle.mapping_thread == std::this_thread::get_id()) {
      throw Error(ErrorCode::invalid_argument,
                  "this wait would never end: the work needs a buffer that this thread has mapped");
    }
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
  return Error(operation.failure->code, operation.failure->message);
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
  const auto is_earlier_work = [last](const Operation& operation) {
    return operation.serial <= last && operation.kind != Operation::Kind::mapping;
  };
  for (;;) {
    // The newest, since waiting for it most often covers the rest.
    const auto newest = std::find_if(live_.rbegin(), live_.rend(), is_earlier_work);
    if (newest == live_.rend()) break;
    wait(held, newest->ref(), std::nullopt);
  }
  for (const auto& failure : std::exchange(unreported_, {})) {
    if (std::exchange(failure->root().reported, true)) continue;
    throw Error(failure->code, failure->message);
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

void Scheduler::throttle(Lock& held, Lane& lane) {
  // Only work that the device has is waited for. Other work may be blocked by a mapping.
  const heddle_ticket ticket = lane.backlog >= backlog_limit ? lane.newest_ticket() : 0;
  if (ticket == 0) return;
  held.unlock();
  static_cast<void>(lane.wait(ticket, HEDDLE_WAIT_FOREVER));
  held.lock();
}

}  // namespace heddle::detail
