// The inside of a `Meter`. Locks are taken in this order: the `Meter`'s, a kernel's or a device's,
// and then the analysis's or the trace's.
#pragma once

#include <deque>

#include <heddle/metrics.hpp>

#include "metrics/analysis.hpp"
#include "metrics/time_histogram.hpp"
#include "metrics/trace_buffer.hpp"

namespace heddle::detail {

/// What tells one kernel's meter from another's.
struct MeteredKernel {
  std::uint32_t device = 0;         ///< An index into `Meter::State::devices`.
  std::optional<std::string> name;  ///< Nothing for the kernels past the limit.
  std::string strategy;
  std::uint32_t lanes = 0;
  std::uint32_t threads = 0;

  auto operator<=>(const MeteredKernel&) const = default;
};

class KernelTally final : public KernelMeter {
 public:
  KernelTally(const MeteredKernel& kernel, std::string device_id, Analysis& analysis,
              TraceBuffer& trace);

  void record(const LaunchRecord& launch) noexcept override;

  [[nodiscard]] KernelMetrics snapshot() const;
  void reset();

 private:
  struct Counts {
    std::uint64_t launches = 0;
    std::uint64_t failures = 0;
    std::uint64_t device_timed = 0;
    std::uint64_t elements = 0;
    std::chrono::nanoseconds failed_time{};
    RunTotals sized;  ///< The successes with both a time and invocations.
    TimeHistogram times;
  };

  void count(const LaunchRecord& launch) noexcept;

  const KernelMetrics identity_;
  const std::uint32_t device_;
  Analysis& analysis_;
  RunSource& source_;
  const ElementsDone done_;
  TraceBuffer& trace_;
  mutable std::mutex mutex_;
  Counts counts_;
};

class DeviceTally final : public DeviceMeter {
 public:
  DeviceTally(const DeviceInfo& info, std::uint32_t index, TraceBuffer& trace);

  void record(const TransferRecord& transfer) noexcept override;
  void record(const CompileRecord& compile) noexcept override;
  void memory_taken(std::uint64_t bytes) noexcept override;
  void memory_given_back(std::uint64_t bytes) noexcept override;
  void set_idle_memory(std::uint64_t bytes) noexcept override;
  void pool_hit() noexcept override;
  void pool_miss() noexcept override;
  [[nodiscard]] bool is_traced() const noexcept override { return trace_.on(); }

  [[nodiscard]] const std::string& id() const noexcept { return id_; }
  [[nodiscard]] std::uint32_t index() const noexcept { return index_; }
  [[nodiscard]] DeviceMetrics snapshot() const;
  void reset();

  /// Gives a new trace the memory that is already held, if there is any.
  void begin_trace() noexcept;

 private:
  /// Under the lock, so that the trace has the changes in order.
  void trace_memory() noexcept;

  const std::string id_;
  const std::uint32_t index_;
  TraceBuffer& trace_;
  mutable std::mutex mutex_;
  DeviceMetrics counts_;
};

struct Meter::State {
  ProcessMark process;
  const std::shared_ptr<Analysis> analysis = std::make_shared<Analysis>(process);
  TraceBuffer trace;

  /// Guards the containers. No recorder takes it.
  std::mutex mutex;
  std::deque<DeviceTally> devices;
  std::deque<KernelTally> kernels;
  std::map<MeteredKernel, KernelTally*> kernels_by_identity;

  /// Throws in a forked child.
  [[nodiscard]] std::unique_lock<std::mutex> lock() {
    process.refuse_if_forked();
    return std::unique_lock(mutex);
  }

  /// Finds or adds it. Call it under the lock.
  [[nodiscard]] DeviceTally& device(const DeviceInfo& info);
};

}  // namespace heddle::detail
