// Puts a device's timestamps on the host's clock. Nothing here calls the driver.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace heddle::vulkan {

/// CLOCK_MONOTONIC, in nanoseconds.
[[nodiscard]] std::uint64_t host_time() noexcept;

/// Keeps one pair of readings that the two clocks had at the same moment. A submission must have
/// run between being handed over and being seen to end, so the pair is moved by the least that
/// makes that true. This follows drift, and finds the pair where the driver cannot give one.
class DeviceClock {
 public:
  struct Reading {
    std::uint64_t ticks = 0;
    std::uint64_t host_ns = 0;
  };

  /// The counter wraps after `valid_bits`, and a tick lasts `period_ns`.
  DeviceClock(std::uint32_t valid_bits, double period_ns);

  void calibrate(Reading reading) noexcept { anchor_ = reading; }

  /// Turns the ticks of the queue's next submission into host times that never fall. False if they
  /// cannot be true, as when the counter was reset on the way.
  [[nodiscard]] bool place(std::span<std::uint64_t> stamps, std::uint64_t submitted_ns,
                           std::uint64_t seen_ns) noexcept;

 private:
  [[nodiscard]] double elapsed(std::uint64_t from_ticks, std::uint64_t to_ticks) const noexcept;

  std::uint64_t mask_;
  double period_ns_;
  std::optional<Reading> anchor_;
  std::uint64_t last_end_ns_ = 0;
};

}  // namespace heddle::vulkan
