#pragma once

#include <atomic>
#include <mutex>
#include <variant>

#include "metrics/meter.hpp"

namespace heddle::detail {

struct TracedLaunch {
  const std::string* kernel = nullptr;  ///< Its meter's name.
  LaunchRecord record;
};

struct TracedCompile {
  std::string kernel;
  KernelOrigin origin = KernelOrigin::compiler;
  TimeSpan span;
  bool failed = false;
};

struct TracedMemory {
  std::int64_t time = 0;
  std::uint64_t in_use = 0;
  std::uint64_t idle = 0;
};

struct TracedEvent {
  std::uint32_t device = 0;  ///< An index into `Metrics::devices`.
  std::variant<TracedLaunch, TransferRecord, TracedCompile, TracedMemory> what;
};

/// A copy of what has been recorded.
struct RecordedTrace {
  std::int64_t started = 0;
  std::vector<TracedEvent> events;  ///< In the order recorded.
  std::uint64_t dropped = 0;
};

/// The newest events since tracing started. Safe to share between threads.
class TraceBuffer {
 public:
  static constexpr std::size_t largest = 10'000'000;

  /// Throws, and leaves any earlier trace alone, if the size is out of range.
  void start(std::size_t max_events);
  void stop();

  /// Lets a recorder skip making an event that would be ignored.
  [[nodiscard]] bool on() const noexcept { return on_.load(std::memory_order_relaxed); }

  void add(TracedEvent event) noexcept;

  /// Counts an event that could not be made.
  void lose() noexcept;

  [[nodiscard]] RecordedTrace copy() const;

 private:
  std::atomic<bool> on_ = false;
  mutable std::mutex mutex_;
  /// Its events are a ring once there are `limit_`, for which it has room from the start.
  RecordedTrace trace_;
  std::size_t limit_ = 0;
  std::size_t oldest_ = 0;
};

}  // namespace heddle::detail
