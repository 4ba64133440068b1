#pragma once

#include <chrono>
#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

#include <heddle/error.hpp>

namespace heddle {

namespace detail {
struct Operation;
}

/// When a kernel ran. The length is by the device's clock, if it has one.
struct RunTime {
  std::chrono::steady_clock::time_point begin;
  std::chrono::steady_clock::time_point end;
};

/// The end of one piece of asynchronous work. Cheap to copy and safe to share between threads.
/// Dropping it neither blocks nor cancels. A failure that nobody was told of, once its last event
/// has been dropped, is thrown by `Runtime::wait_idle`.
class HEDDLE_API Event {
 public:
  /// An event that has already succeeded.
  Event() noexcept = default;
  Event(const Event& other) noexcept;
  Event(Event&& other) noexcept;
  Event& operator=(Event other) noexcept;
  ~Event();

  /// Whether the work has ended, well or badly. It does not block.
  [[nodiscard]] bool done() const;

  /// Blocks until the work has ended, and throws its error if it failed or was cancelled. The CPU
  /// device may use the calling thread to run it.
  void wait() const;

  /// As `wait`, but gives false once the timeout has passed. The work then carries on.
  template <class Rep, class Period>
  [[nodiscard]] bool wait_for(std::chrono::duration<Rep, Period> timeout) const {
    return wait_seconds(std::chrono::duration<double>(timeout).count());
  }

  /// Why the work failed. Nothing if it succeeded or has not ended. It does not block.
  [[nodiscard]] std::optional<Error> error() const;

  /// Blocks until a launch has ended, and says when it ran. Nothing for other work, or for a launch
  /// that was not timed or that failed. Asking does not count as being told of the failure.
  [[nodiscard]] std::optional<RunTime> run_time() const;

  /// Asks that the work stop, and returns at once. Work that no device has been given never starts;
  /// a running kernel stops only on a device with `Feature::stop_running`. Work that is stopped
  /// fails with `cancelled`, and so does whatever reads its output.
  void cancel() const;

  /// Cancels the work when the token is stopped, or at once if it has been. Gives this event.
  Event cancel_on(const std::stop_token& token) const;

  /// Calls `continuation(error())` once the work has ended, and gives the event for that call. A
  /// runtime's continuations run one at a time on a thread of its own, so a slow one delays the
  /// rest. They may call Heddle. For an event with no work behind it, the call is made here and
  /// now.
  template <std::invocable<std::optional<Error>> Continuation>
  Event then(Continuation continuation) const {
    // Shared, since `std::function` takes nothing that cannot be copied.
    return after([event = *this, held = std::make_shared<Continuation>(std::move(continuation))] {
      (*held)(event.error());
    });
  }

 private:
  friend detail::Internals;
  Event after(std::function<void()> task) const;
  [[nodiscard]] bool wait_seconds(double timeout) const;
  detail::Operation* operation_ = nullptr;
};

/// One event for several of one runtime. It ends once they all have, with the first failure among
/// them, and cancelling it cancels them. `Runtime::wait_idle` learns of their failures through it.
[[nodiscard]] HEDDLE_API Event when_all(std::span<const Event> events);
[[nodiscard]] inline Event when_all(std::initializer_list<Event> events) {
  return when_all(std::span(events));
}

}  // namespace heddle
