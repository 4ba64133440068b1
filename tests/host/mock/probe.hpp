// How a test steers and watches the mock plugin, which gets a `Probe`'s address as an option.
#pragma once

#include <atomic>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>

#include <heddle/sdk/plugin.hpp>

namespace mock {

/// One dispatch, as a kernel's body sees it.
struct Run {
  const heddle::sdk::Dispatch& dispatch;
  std::vector<std::span<std::byte>> slots;
  const std::atomic<bool>& cancelled;
  heddle_device_kind kind;
  /// What the device says that it took, if not 0.
  mutable std::chrono::nanoseconds duration{};

  template <class T = std::uint32_t>
  [[nodiscard]] std::span<T> buffer(std::size_t slot) const {
    return {reinterpret_cast<T*>(slots[slot].data()), slots[slot].size() / sizeof(T)};
  }

  template <class T = std::uint32_t>
  [[nodiscard]] T scalar(std::size_t offset = 0) const {
    T value;
    std::memcpy(&value, &dispatch.scalars[offset], sizeof value);
    return value;
  }
};

/// Stands in for a kernel's code. It fails the launch by throwing `sdk::Error`.
using Body = std::function<void(const Run&)>;

struct Probe {
  // Set these before the runtime needs them.
  std::vector<heddle::sdk::DeviceInfo> devices;
  /// Called at the start of each ABI call that can fail, with its name. It may throw.
  std::function<void(std::string_view call)> before = [](std::string_view) {};
  /// The body that the next kernel to be loaded gets.
  Body body;
  /// Whether that kernel says that it prints or makes reports.
  bool reports = false;
  bool timestamps = true;
  bool indirect_dispatch = true;
  /// What a device says that a copy took, if not 0.
  std::chrono::nanoseconds copy_duration{};
  /// Of all devices together, not counting staging.
  std::uint64_t memory_limit = UINT64_MAX;

  // What the plugin saw. It holds the mutex to write those that are not atomic.
  std::mutex mutex;
  heddle::sdk::Pairs options;
  heddle::sdk::Pairs metadata;
  heddle::sdk::Pairs compile_options;
  std::vector<heddle_constant_value> constants;
  heddle_optimisation optimisation = 0;
  bool check_bounds = false;
  heddle::sdk::Check checking{};
  std::atomic<int> instances = 0;
  /// Instances, devices, buffers, kernels and queues that have not been destroyed.
  std::atomic<int> objects = 0;
  std::atomic<int> submits = 0;
  std::atomic<int> endless_waits = 0;
  std::atomic<std::uint64_t> bytes_copied = 0;
  std::atomic<std::uint64_t> staging_bytes = 0;
  std::atomic<std::uint64_t> device_bytes = 0;
  std::atomic<int> device_allocations = 0;
  /// Commands that broke a rule of the ABI.
  std::atomic<int> violations = 0;
};

/// Counts an object for as long as it lives.
class Counted {
 public:
  explicit Counted(Probe& probe) : probe_(probe) { ++probe_.objects; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --probe_.objects; }

 protected:
  [[nodiscard]] Probe& probe() const { return probe_; }

 private:
  Probe& probe_;
};

}  // namespace mock
