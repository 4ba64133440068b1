#include "queue/device_clock.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace heddle::vulkan {

std::uint64_t host_time() noexcept {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(now.count());
}

DeviceClock::DeviceClock(std::uint32_t valid_bits, double period_ns)
    : mask_(valid_bits < 64 ? (std::uint64_t{1} << valid_bits) - 1 : UINT64_MAX),
      period_ns_(period_ns) {}

double DeviceClock::elapsed(std::uint64_t from_ticks, std::uint64_t to_ticks) const noexcept {
  return std::round(static_cast<double>((to_ticks - from_ticks) & mask_) * period_ns_);
}

bool DeviceClock::place(std::span<std::uint64_t> stamps, std::uint64_t submitted_ns,
                        std::uint64_t seen_ns) noexcept {
  const std::uint64_t first = stamps.front();
  const auto window = static_cast<double>(seen_ns - submitted_ns);
  // Far more than a stated period's error and a coarse tick can account for.
  const double longest = 2 * (window + period_ns_);
  double length = 0;
  for (std::uint64_t& stamp : stamps) {
    length = std::max(length, elapsed(first, stamp));
    if (length > longest) return false;
    stamp = static_cast<std::uint64_t>(length);
  }

  // From here on, times count from the submit.
  const auto since_submit = [&](std::uint64_t ns) {
    return static_cast<double>(static_cast<std::int64_t>(ns - submitted_ns));
  };
  double begin = std::max(0.0, since_submit(last_end_ns_));
  if (anchor_) {
    const double ahead = elapsed(anchor_->ticks, first);
    const double behind = elapsed(first, anchor_->ticks);
    begin = std::max(begin, since_submit(anchor_->host_ns) + (ahead <= behind ? ahead : -behind));
  }
  begin = std::min(begin, window - length);

  const std::uint64_t begin_ns = submitted_ns + static_cast<std::uint64_t>(std::llround(begin));
  for (std::uint64_t& stamp : stamps) stamp += begin_ns;
  anchor_ = {first, begin_ns};
  last_end_ns_ = stamps.back();
  return true;
}

}  // namespace heddle::vulkan
