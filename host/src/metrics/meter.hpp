// What the rest of the host tells the metrics.
//
// Every call may come from any thread. The recorders take only locks of their own, under which they
// call nothing, so the caller may hold any lock. They allocate nothing, but for a compile's name
// while a trace is being recorded.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include <heddle/device.hpp>

namespace heddle {
class Metrics;
}

namespace heddle::detail {

/// Now, in nanoseconds of `std::chrono::steady_clock`.
[[nodiscard]] inline std::int64_t meter_now() noexcept {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Two instants on the scale of `meter_now`. An end before the beginning counts as no time at all.
struct TimeSpan {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::chrono::nanoseconds length() const noexcept {
    return std::chrono::nanoseconds(end > begin ? end - begin : 0);
  }
};

/// Who measured a span. With `nobody`, as for work that never ran, the span is ignored.
enum class TimedBy : std::uint8_t { nobody, host, device };

struct LaunchRecord {
  TimeSpan span;
  TimedBy timed_by = TimedBy::nobody;
  /// Nothing where the host does not know them, as for an indirect launch.
  std::optional<std::uint64_t> invocations;
  std::uint32_t queue = 0;  ///< Among the device's.
  bool failed = false;
};

enum class TransferDirection : std::uint8_t { to_device, from_device, within_device };

struct TransferRecord {
  TransferDirection direction = TransferDirection::to_device;
  std::uint64_t bytes = 0;
  TimeSpan span;
  TimedBy timed_by = TimedBy::nobody;
  /// Nothing for a copy that a host thread made.
  std::optional<std::uint32_t> queue;
  bool failed = false;
};

struct CompileRecord {
  std::string_view kernel;
  KernelOrigin origin = KernelOrigin::compiler;
  TimeSpan span;
  bool failed = false;
};

/// Counts the launches of the kernels that share a name, a device and a plan.
class KernelMeter {
 public:
  /// Once for each launch, when it has ended, however many parts it ran in.
  virtual void record(const LaunchRecord& launch) noexcept = 0;

 protected:
  ~KernelMeter() = default;
};

/// Counts one device's transfers, memory and compiles.
class DeviceMeter {
 public:
  virtual void record(const TransferRecord& transfer) noexcept = 0;
  virtual void record(const CompileRecord& compile) noexcept = 0;

  /// Memory comes into use or goes out of it, whether the pool or the driver is at the other end.
  virtual void memory_taken(std::uint64_t bytes) noexcept = 0;
  virtual void memory_given_back(std::uint64_t bytes) noexcept = 0;

  /// All that the pool now keeps idle.
  virtual void set_idle_memory(std::uint64_t bytes) noexcept = 0;
  virtual void pool_hit() noexcept = 0;
  virtual void pool_miss() noexcept = 0;

  /// Whether a trace is being recorded.
  [[nodiscard]] virtual bool is_traced() const noexcept = 0;

 protected:
  ~DeviceMeter() = default;
};

/// One runtime's measurements. The meters that it hands out live as long as it does.
class Meter {
 public:
  /// Past this many, new kernels share a meter named "(other)" for each device and plan.
  static constexpr std::size_t max_kernels = 4096;

  Meter();
  ~Meter();

  /// The same meter for the same `DeviceInfo::id`.
  [[nodiscard]] DeviceMeter& device(const DeviceInfo& info);

  /// The same meter for the same device, name, and "strategy", "lanes" and "threads" in the plan.
  /// It searches and may allocate, so keep the answer with the compiled kernel.
  [[nodiscard]] KernelMeter& kernel(const DeviceInfo& device, std::string_view name,
                                    const TextPairs& plan);

  /// The public handle.
  [[nodiscard]] static Metrics metrics(std::shared_ptr<Meter> meter) noexcept;

 private:
  friend Metrics;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace heddle::detail
