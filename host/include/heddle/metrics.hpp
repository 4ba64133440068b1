// Where a runtime's time and memory went. docs/metrics.md gives the methods and the formats.
#pragma once

#include <cstddef>

#include <heddle/analyser.hpp>

namespace heddle {

class Runtime;

namespace detail {
class Meter;
}

/// The launches of the kernels that share a name, a device, a strategy, lanes and threads. Later
/// releases may add fields at the end.
struct KernelMetrics {
  /// "(other)" gathers the kernels that come after a runtime's first 4,096.
  std::string name;
  std::string device;         ///< A `DeviceInfo::id`.
  std::string strategy;       ///< From `Kernel::plan`, or "unknown" if that names none.
  std::uint32_t lanes = 0;    ///< Likewise, or 0.
  std::uint32_t threads = 0;  ///< Likewise, or 0.

  std::uint64_t launches = 0;  ///< Those that have ended, in success or not.
  std::uint64_t failures = 0;  ///< Those that failed or were cancelled.
  std::chrono::nanoseconds
      failed_time{};  ///< What failures took. It is in none of the times below.

  std::uint64_t timed_launches = 0;         ///< The successes that the times below describe.
  std::uint64_t device_timed_launches = 0;  ///< Those that the device timed; the host did the rest.
  std::chrono::nanoseconds total_time{};
  std::chrono::nanoseconds mean_time{};
  std::chrono::nanoseconds least_time{};
  std::chrono::nanoseconds most_time{};
  std::chrono::nanoseconds median_time{};  ///< Within 1/64 of the exact value.
  std::chrono::nanoseconds p99_time{};     ///< The 99th percentile, likewise.

  std::uint64_t elements = 0;      ///< The invocations of the successes, where the host knows them.
  double elements_per_second = 0;  ///< Over the successes whose invocations and time are known.
};

/// One device's transfers, memory and compiles. Sizes are in bytes. Later releases may add fields
/// at the end.
struct DeviceMetrics {
  std::string id;  ///< As in `DeviceInfo`.
  std::string name;

  std::uint64_t transfers = 0;          ///< Those that have ended, in success or not.
  std::uint64_t transfer_failures = 0;  ///< Their bytes are not counted.
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_from_device = 0;
  std::uint64_t bytes_within_device = 0;
  std::chrono::nanoseconds transfer_time{};

  std::uint64_t memory_in_use = 0;
  std::uint64_t peak_memory = 0;  ///< The most that has been in use.
  std::uint64_t idle_memory = 0;  ///< Kept by the pool for reuse, and not in use.
  std::uint64_t pool_hits = 0;    ///< Allocations that reused idle memory.
  std::uint64_t pool_misses = 0;

  std::uint64_t memory_cache_hits = 0;
  std::uint64_t disk_cache_hits = 0;
  std::uint64_t cache_misses = 0;  ///< Compiles that ran the compiler, in success or not.
  std::uint64_t compile_failures = 0;
  std::chrono::nanoseconds compile_time{};    ///< Of the misses.
  std::chrono::nanoseconds cache_hit_time{};  ///< Of the hits.
};

/// A runtime's measurements, from `Runtime::metrics`. They are always on, and count work as it
/// ends. Cheap to copy and safe to share between threads; any call may be made while work runs.
class HEDDLE_API Metrics {
 public:
  Metrics(const Metrics&) = default;
  Metrics& operator=(const Metrics&) = default;

  /// Each kernel that has been launched since the last `reset`, in the order first compiled.
  [[nodiscard]] std::vector<KernelMetrics> kernels() const {
    std::vector<KernelMetrics> result;
    give_kernels([&](const KernelMetrics& given) { result.push_back(given); });
    return result;
  }

  /// Each device that the runtime has measured, in the order first met.
  [[nodiscard]] std::vector<DeviceMetrics> devices() const {
    std::vector<DeviceMetrics> result;
    give_devices([&](const DeviceMetrics& given) { result.push_back(given); });
    return result;
  }

  /// The analyser that launches feed.
  [[nodiscard]] PerformanceAnalyser analyser() const;

  /// Zeroes every count and time, the analyser's too. Memory in use and idle stay, the peak starts
  /// again from what is in use, and a trace carries on.
  void reset() const;

  /// The kernels, the devices and the analyser as one JSON object.
  [[nodiscard]] std::string to_json() const;

  /// The same in Prometheus's text format, version 0.0.4.
  [[nodiscard]] std::string to_prometheus() const;

  /// Drops any earlier trace and records launches, transfers, compiles and changes in memory. It
  /// keeps the newest `max_events`: 0 throws `invalid_argument`, and over ten million
  /// `limit_exceeded`.
  void start_trace(std::size_t max_events = 100'000) const;

  /// Records no more, and keeps what there is. Work is recorded as it ends, so wait for it first.
  void stop_trace() const;

  /// Whether a trace is being recorded.
  [[nodiscard]] bool is_tracing() const;

  /// The trace so far in Chrome's Trace Event format, which Perfetto opens. With no trace started,
  /// it has no events.
  [[nodiscard]] std::string to_chrome_trace() const;

 private:
  friend Runtime;
  friend detail::Internals;
  friend detail::Meter;
  explicit Metrics(std::shared_ptr<detail::Meter> meter) noexcept : meter_(std::move(meter)) {}
  void give_kernels(const detail::SnapshotSink<KernelMetrics>& sink) const;
  void give_devices(const detail::SnapshotSink<DeviceMetrics>& sink) const;
  std::shared_ptr<detail::Meter> meter_;
};

}  // namespace heddle
