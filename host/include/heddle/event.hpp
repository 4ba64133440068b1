#pragma once

#include <chrono>
#include <optional>

#include <heddle/error.hpp>

namespace heddle {

namespace detail {
struct Operation;
}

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

  /// Asks that the work stop, and returns at once. Work that no device has been given never starts;
  /// a running kernel stops only on a device with `Feature::stop_running`. Work that is stopped
  /// fails with `cancelled`, and so does whatever reads its output.
  void cancel() const;

 private:
  friend detail::Internals;
  [[nodiscard]] bool wait_seconds(double timeout) const;
  detail::Operation* operation_ = nullptr;
};

}  // namespace heddle
