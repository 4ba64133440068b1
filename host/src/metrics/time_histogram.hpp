#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "metrics/run_totals.hpp"

namespace heddle::detail {

/// Percentiles of any number of times, in fixed memory. Each power of two is cut into 32 buckets,
/// so a bucket's middle is within 1/64 of all that it holds. Times under 64 ns are exact, and those
/// past 2^46 ns (19 hours) share the last bucket.
class TimeHistogram {
 public:
  void add(std::chrono::nanoseconds time) noexcept {
    ++counts_[bucket_of(time)];
    totals_.add(0, time);
  }

  [[nodiscard]] const RunTotals& totals() const noexcept { return totals_; }

  /// The least time that at least this share of the times do not exceed, or 0 if there are none.
  [[nodiscard]] std::chrono::nanoseconds percentile(std::uint64_t percent) const noexcept {
    const std::uint64_t rank = (totals_.runs * percent + 99) / 100;
    if (rank <= 1) return totals_.least;
    if (rank == totals_.runs) return totals_.most;
    std::size_t bucket = bucket_of(totals_.least);
    for (std::uint64_t seen = counts_[bucket]; seen < rank;) seen += counts_[++bucket];
    return std::clamp(middle_of(bucket), totals_.least, totals_.most);
  }

 private:
  static constexpr std::size_t step_bits = 5;
  static constexpr std::size_t steps = std::size_t{1} << step_bits;
  static constexpr std::size_t time_bits = 46;

  static std::size_t bucket_of(std::chrono::nanoseconds time) noexcept {
    const auto value =
        std::min(static_cast<std::uint64_t>(time.count()), (std::uint64_t{1} << time_bits) - 1);
    const std::size_t shift = std::bit_width(value >> (step_bits + 1));
    return shift * steps + (value >> shift);
  }

  static std::chrono::nanoseconds middle_of(std::size_t bucket) noexcept {
    const std::size_t shift = std::max<std::size_t>(bucket / steps, 1) - 1;
    const std::uint64_t first = (bucket - shift * steps) << shift;
    return std::chrono::nanoseconds(first + (std::uint64_t{1} << shift) / 2);
  }

  RunTotals totals_;
  std::array<std::uint64_t, (time_bits - step_bits + 1) * steps> counts_{};
};

}  // namespace heddle::detail
