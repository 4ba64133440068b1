// One key may cover kernels whose costs differ a thousandfold, so a run is only ever compared with
// runs of its own workload, and the ratios are then averaged.
//
// A trend sets the newer half of each history against the older. The ratio of their medians says
// how large the change is, and a Mann-Whitney rank test, summed over the workloads, whether noise
// would explain it.
#include "metrics/trends.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace heddle::detail {
namespace {

constexpr double least_change = 0.05;
/// In standard deviations. Noise passes it about once in fifty times, and four runs that all beat
/// the four before them just do.
constexpr double least_evidence = 2.3;

class GeometricMean {
 public:
  void add(double ratio, double weight = 1) {
    sum_ += weight * std::log(ratio);
    weight_ += weight;
  }
  [[nodiscard]] double value() const { return weight_ == 0 ? 1 : std::exp(sum_ / weight_); }

 private:
  double sum_ = 0;
  double weight_ = 0;
};

double median_cost(std::span<const float> costs) {
  std::vector<float> sorted(costs.begin(), costs.end());
  std::ranges::sort(sorted);
  return (double{sorted[(sorted.size() - 1) / 2]} + double{sorted[sorted.size() / 2]}) / 2;
}

using RunsOfKey = std::vector<const RecentRuns*>;

void judge_direction(const RunsOfKey& histories, KeyTrend& result) {
  GeometricMean ratio;
  double slower_pairs = 0;  // Less the faster ones.
  double variance = 0;
  for (const RecentRuns* runs : histories) {
    const std::span<const float> costs = runs->costs;
    result.samples += costs.size();
    if (costs.size() < 2) continue;
    const auto older = costs.first(costs.size() / 2);
    const auto newer = costs.last(costs.size() / 2);
    const auto half = static_cast<double>(older.size());
    ratio.add(median_cost(newer) / median_cost(older), half);
    for (const float before : older) {
      for (const float after : newer) slower_pairs += int{after > before} - int{after < before};
    }
    variance += half * half * (2 * half + 1) / 3;
  }
  result.time_change = ratio.value() - 1;
  const double needed = least_evidence * std::sqrt(variance);
  if (result.time_change > least_change && slower_pairs >= needed) result.trend = Trend::declining;
  if (result.time_change < -least_change && -slower_pairs >= needed) {
    result.trend = Trend::improving;
  }
}

/// The median cost of each strategy on one workload. Where several devices or plans share a
/// strategy, the best stands for it.
using StrategyCosts = std::map<std::string_view, double>;
using WorkloadId = std::tuple<bool, SizeClass, std::string_view>;
using WorkloadCosts = std::map<WorkloadId, StrategyCosts>;

WorkloadId workload_of(const RecentRuns& runs) {
  return {runs.reduction, runs.size, runs.workload};
}

WorkloadCosts costs_by_workload(std::span<const RecentRuns> all) {
  WorkloadCosts result;
  for (const RecentRuns& runs : all) {
    if (runs.costs.empty() || runs.strategy.empty()) continue;
    const double cost = median_cost(runs.costs);
    double& best = result[workload_of(runs)].try_emplace(runs.strategy, cost).first->second;
    best = std::min(best, cost);
  }
  return result;
}

/// What the others are measured against: the key's own, or the best of a reduction's.
std::string_view own_strategy(const RecentRuns& runs, const WorkloadCosts& costs) {
  const auto found = costs.find(workload_of(runs));
  if (!runs.reduction || found == costs.end()) return runs.strategy;
  return std::ranges::min_element(found->second, {}, &StrategyCosts::value_type::second)->first;
}

void compare_strategies(const RunsOfKey& histories, const WorkloadCosts& costs, KeyTrend& result) {
  const std::string_view own = own_strategy(*histories.front(), costs);
  WorkloadCosts shared;
  for (const RecentRuns* runs : histories) {
    const auto found = costs.find(workload_of(*runs));
    if (found != costs.end() && found->second.contains(own)) shared.insert(*found);
  }
  std::map<std::string_view, GeometricMean> relative_costs;
  for (const auto& [workload, strategies] : shared) {
    for (const auto& [strategy, cost] : strategies) {
      relative_costs[strategy].add(cost / strategies.at(own));
    }
  }
  result.fastest_strategy = own;
  double best = 1;
  for (const auto& [strategy, cost] : relative_costs) {
    if (strategy == scalar_strategy) result.gain_over_scalar = cost.value();
    if (cost.value() >= best) continue;
    best = cost.value();
    result.fastest_strategy = strategy;
  }
}

}  // namespace

std::vector<KeyTrend> find_trends(std::span<const RecentRuns> all) {
  std::map<std::string_view, RunsOfKey> by_key;
  for (const RecentRuns& runs : all) by_key[runs.key].push_back(&runs);
  const WorkloadCosts costs = costs_by_workload(all);
  std::vector<KeyTrend> result;
  for (const auto& [key, histories] : by_key) {
    KeyTrend& trend = result.emplace_back();
    trend.key = key;
    judge_direction(histories, trend);
    compare_strategies(histories, costs, trend);
  }
  return result;
}

}  // namespace heddle::detail
