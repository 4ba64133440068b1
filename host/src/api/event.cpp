#include <utility>

#include "api/core.hpp"
#include "schedule/tasks.hpp"

namespace heddle {
namespace {

using namespace detail;

Scheduler& scheduler_of(const Operation& operation) {
  operation.process.refuse_if_forked();
  return operation.scheduler;
}

}  // namespace

Event::Event(const Event& other) noexcept : operation_(other.operation_) {
  if (operation_ != nullptr) operation_->events.fetch_add(1, std::memory_order_relaxed);
}

Event::Event(Event&& other) noexcept : operation_(std::exchange(other.operation_, nullptr)) {}

Event& Event::operator=(Event other) noexcept {
  std::swap(operation_, other.operation_);
  return *this;
}

Event::~Event() {
  if (operation_ == nullptr || operation_->process.forked()) return;
  if (operation_->events.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  // The runtime may end here, which it must not do under the scheduler's lock.
  operation_->scheduler.drop_events(*operation_).reset();
}

bool Event::done() const {
  if (operation_ == nullptr) return true;
  operation_->process.refuse_if_forked();
  return operation_->retired.load(std::memory_order_acquire);
}

void Event::wait() const {
  if (operation_ == nullptr) return;
  if (!done()) operation_->scheduler.wait(operation_->ref(), std::nullopt);
  if (auto failure = operation_->scheduler.report(*operation_)) throw std::move(*failure);
}

bool Event::wait_seconds(double timeout) const {
  if (!done()) {
    // Thirty years: far enough off, and short of where the clock's count overflows.
    const std::chrono::duration<double> span(timeout > 0 ? std::min(timeout, 1e9) : 0);
    const auto deadline =
        Scheduler::Clock::now() + std::chrono::ceil<std::chrono::nanoseconds>(span);
    if (!operation_->scheduler.wait(operation_->ref(), deadline)) return false;
  }
  wait();
  return true;
}

std::optional<Error> Event::error() const {
  if (operation_ == nullptr || !done()) return std::nullopt;
  return operation_->scheduler.report(*operation_);
}

std::optional<RunTime> Event::run_time() const {
  if (operation_ == nullptr) return std::nullopt;
  if (!done()) operation_->scheduler.wait(operation_->ref(), std::nullopt);
  const TimeSpan ran = operation_->ran;
  if (ran.end == 0 || operation_->failure) return std::nullopt;
  const Scheduler::Clock::time_point begin{std::chrono::nanoseconds(ran.begin)};
  return RunTime{begin, begin + ran.length()};
}

void Event::cancel() const {
  if (operation_ != nullptr) scheduler_of(*operation_).cancel(*operation_);
}

Event Event::cancel_on(const std::stop_token& token) const {
  if (done() || !token.stop_possible()) return *this;
  const auto cancel_it = [event = *this] {
    if (!event.operation_->process.forked()) event.cancel();
  };
  // The continuation is there only to keep the callback until the work has ended.
  after(
      [callback = std::make_shared<std::stop_callback<decltype(cancel_it)>>(token, cancel_it)] {});
  return *this;
}

Event Event::after(std::function<void()> task) const {
  if (operation_ == nullptr) {
    task();
    return {};
  }
  operation_->process.refuse_if_forked();
  return plan_continuation(*operation_, std::move(task));
}

Event when_all(std::span<const Event> events) {
  const Operation* known = nullptr;
  for (const Event& event : events) {
    const Operation* operation = Internals::operation(event);
    if (operation == nullptr) continue;
    if (known != nullptr && &operation->scheduler != &known->scheduler) {
      throw Error(ErrorCode::invalid_argument, "when_all: the events belong to different runtimes");
    }
    known = operation;
  }
  return known != nullptr ? plan_whole(known->owner, "several pieces of work", events) : Event();
}

}  // namespace heddle
