// From the recent runs of each workload to the trend of each key.
#pragma once

#include <span>

#include <heddle/analyser.hpp>

namespace heddle::detail {

/// The strategy that gains are measured against.
inline constexpr std::string_view scalar_strategy = "scalar";

/// The latest runs of one workload, under one strategy, in one size class.
struct RecentRuns {
  std::string key;
  bool reduction = false;
  SizeClass size = SizeClass::small;
  std::string workload;      ///< For a reduction, its operation.
  std::string strategy;      ///< May be empty for a reduction.
  std::vector<float> costs;  ///< Nanoseconds for an element, all above 0, oldest first.
};

/// One trend for each key, in alphabetical order.
[[nodiscard]] std::vector<KeyTrend> find_trends(std::span<const RecentRuns> all);

}  // namespace heddle::detail
