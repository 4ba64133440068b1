#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>

namespace heddle::detail {

/// Adds what is not negative, and stops at the largest value rather than wrap.
inline void add_saturating(std::uint64_t& total, std::uint64_t more) noexcept {
  total += std::min(more, std::numeric_limits<std::uint64_t>::max() - total);
}
inline void add_saturating(std::chrono::nanoseconds& total,
                           std::chrono::nanoseconds more) noexcept {
  total += std::min(more, std::chrono::nanoseconds::max() - total);
}

/// The exact sums and extremes of some timed runs.
struct RunTotals {
  std::uint64_t runs = 0;
  std::uint64_t elements = 0;
  std::chrono::nanoseconds total{};
  std::chrono::nanoseconds least{};
  std::chrono::nanoseconds most{};

  void add(std::uint64_t count, std::chrono::nanoseconds time) noexcept {
    merge({1, count, time, time, time});
  }

  void merge(const RunTotals& other) noexcept {
    if (other.runs == 0) return;
    least = runs == 0 ? other.least : std::min(least, other.least);
    most = std::max(most, other.most);
    runs += other.runs;
    add_saturating(elements, other.elements);
    add_saturating(total, other.total);
  }

  [[nodiscard]] std::chrono::nanoseconds mean() const noexcept {
    return runs == 0 ? total : total / static_cast<std::int64_t>(runs);
  }

  [[nodiscard]] double elements_per_second() const noexcept {
    if (total.count() == 0) return 0;
    return static_cast<double>(elements) * 1e9 / static_cast<double>(total.count());
  }
};

}  // namespace heddle::detail
