#include "balancer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace heddle::detail {
namespace {

/// Of one kernel. The first pays for compiling, moving in and touching new memory, and is ignored.
constexpr std::size_t searching_round = 3;
constexpr std::size_t settled_round = 8;

constexpr int moves_for_all = 3;

/// The part of the time that a move, or one more device, has to save.
constexpr double searching_margin = 0.05;
constexpr double settled_margin = 0.15;

/// A settled split is left only after this many poor rounds in a row, and only once it has run for
/// this many times as long as the search did. The second doubles each time.
constexpr int poor_round_limit = 3;
constexpr double first_patience = 10;

std::int64_t total_of(const RowCounts& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

std::ptrdiff_t devices_in(const RowCounts& shares) {
  return std::ssize(shares) - std::ranges::count(shares, 0);
}

}  // namespace

RowCounts apportion(std::int64_t rows, std::span<const double> weights, const RowCounts& limits) {
  RowCounts shares(weights.size());
  std::vector<double> open(weights.begin(), weights.end());
  // Each pass deals out what is left, and closes the devices that it fills.
  while (rows > 0) {
    if (*std::ranges::max_element(open) == 0) {
      for (std::size_t i = 0; i < open.size(); ++i) open[i] = shares[i] < limits[i] ? 1 : 0;
    }
    const double all = std::accumulate(open.begin(), open.end(), 0.0);
    if (all == 0) break;
    const auto to_deal = static_cast<double>(rows);
    double before = 0;
    std::int64_t dealt = 0;
    for (std::size_t i = 0; i < open.size(); ++i) {
      before += open[i];
      const std::int64_t due = std::llround(to_deal * (before / all)) - dealt;
      const std::int64_t given = std::min(due, limits[i] - shares[i]);
      dealt += due;
      shares[i] += given;
      rows -= given;
      if (shares[i] == limits[i]) open[i] = 0;
    }
  }
  return shares;
}

double Balancer::Round::seconds() const {
  double total = 0;
  for (const auto& [kernel, tally] : tallies) total += tally.rows * tally.seconds_per_row;
  return total;
}

std::optional<double> Balancer::Round::relative_to(const Round& other) const {
  double own = 0;
  double theirs = 0;
  for (const auto& [kernel, tally] : tallies) {
    const auto found = other.tallies.find(kernel);
    if (found == other.tallies.end()) continue;
    own += tally.rows * tally.seconds_per_row;
    theirs += tally.rows * found->second.seconds_per_row;
  }
  return theirs > 0 ? std::optional(own / theirs) : std::nullopt;
}

Balancer::Balancer(RowCounts shares, RowCounts limits)
    : rows_(total_of(shares)),
      shares_(std::move(shares)),
      limits_(std::move(limits)),
      moves_left_(moves_for_all),
      patience_(first_patience) {
  if (shares_.size() == 1) stage_ = Stage::settled;
}

std::size_t Balancer::launches_wanted(std::uint64_t kernel) const {
  const auto found = tallies_.find(kernel);
  return (settled() ? settled_round : searching_round) -
         (found != tallies_.end() ? found->second.launches : 0);
}

void Balancer::record(const LaunchSample& sample) {
  double rows = 0;
  double seconds = sample.seconds;
  for (const LaunchSample::Part& part : sample.parts) {
    rows += part.rows;
    seconds = std::max(seconds, part.seconds);
  }
  if (rows == 0 || shares_.size() == 1) return;
  Tally& tally = tallies_[sample.kernel];
  if (tally.launches++ == 0) return;
  const auto keep_least = [](double& least, double next) {
    if (least == 0 || next < least) least = next;
  };
  tally.rows += rows;
  keep_least(tally.seconds_per_row, seconds / rows);
  tally.parts.resize(shares_.size());
  for (std::size_t i = 0; i < shares_.size(); ++i) {
    const LaunchSample::Part& part = sample.parts[i];
    if (part.rows == 0 || part.seconds <= 0) continue;
    tally.parts[i].rows += part.rows;
    keep_least(tally.parts[i].seconds, part.seconds / part.rows);
  }
  if (launches_wanted(sample.kernel) != 0) return;

  Round round{shares_, std::exchange(tallies_, {})};
  std::erase_if(round.tallies, [](const auto& entry) { return entry.second.launches < 2; });
  if (settled()) {
    watch(round);
  } else {
    continue_search(round);
  }
}

void Balancer::set_limits(RowCounts limits) {
  limits.swap(limits_);
  const RowCounts& before = limits;
  bool stale = false;
  for (std::size_t i = 0; i < shares_.size(); ++i) {
    const bool freed = shares_[i] == before[i] && limits_[i] > before[i];
    stale |= freed || shares_[i] > limits_[i] || (best_ && best_->shares[i] > limits_[i]);
  }
  if (stale) start_search();
}

void Balancer::start_search() {
  // Those that were left out get enough rows to be measured by.
  std::vector<double> weights(shares_.begin(), shares_.end());
  const double least = static_cast<double>(rows_) / static_cast<double>(4 * weights.size());
  for (double& weight : weights) weight = std::max(weight, least);
  shares_ = apportion(rows_, weights, limits_);
  stage_ = shares_.size() == 1 ? Stage::settled : Stage::sharing;
  tallies_.clear();
  best_.reset();
  alone_.reset();
  moves_left_ = moves_for_all;
  foreign_rounds_ = 0;
  search_seconds_ = 0;
}

void Balancer::continue_search(const Round& round) {
  for (const auto& [kernel, tally] : round.tallies) known_kernels_.insert(kernel);
  search_seconds_ += round.seconds();
  const std::optional<double> ratio = best_ ? round.relative_to(*best_) : std::nullopt;
  if (best_ && !ratio) {
    // With nothing in common, the work has changed or it goes in phases. Each new search waits
    // twice as long for its own phase to come round.
    if (foreign_rounds_++ < foreign_round_limit_) return;
    foreign_round_limit_ = 2 * foreign_round_limit_ + 1;
    return start_search();
  }
  foreign_rounds_ = 0;
  const bool fewer = best_ && devices_in(round.shares) < devices_in(best_->shares);
  if (!best_ || *ratio < 1 + (fewer ? searching_margin : 0)) {
    best_ = round;
    leading_ = true;
  }
  if (devices_in(round.shares) == 1) alone_ = round;
  if (stage_ == Stage::alone) return settle();

  std::optional<RowCounts> next;
  if (moves_left_-- > 0) next = rebalanced(round, searching_margin);
  if (!next && std::exchange(leading_, false)) {
    next = without_slowest();
    moves_left_ = 1;
  }
  if (!next && !alone_) {
    next = fastest_alone();
    stage_ = Stage::alone;
  }
  if (!next) return settle();
  shares_ = std::move(*next);
}

void Balancer::settle() {
  shares_ = best_->shares;
  stage_ = Stage::settled;
  settled_seconds_ = 0;
  poor_rounds_ = 0;
}

void Balancer::watch(const Round& round) {
  double unknown_seconds = 0;
  for (const auto& [kernel, tally] : round.tallies) {
    if (!known_kernels_.contains(kernel)) unknown_seconds += tally.rows * tally.seconds_per_row;
  }
  if (unknown_seconds > round.seconds() / 2) {
    // Known from now on, so that a kernel starts at most one search.
    for (const auto& [kernel, tally] : round.tallies) known_kernels_.insert(kernel);
    return start_search();
  }
  settled_seconds_ += round.seconds();
  const bool outdone = alone_ && devices_in(shares_) > 1 &&
                       round.relative_to(*alone_).value_or(0) > 1 + searching_margin;
  // Nothing is known of a device that was left out, except what it lost to.
  const bool slowed = devices_in(shares_) < std::ssize(shares_) &&
                      round.relative_to(*best_).value_or(0) > 1 + settled_margin;
  poor_rounds_ = outdone || slowed || rebalanced(round, settled_margin) ? poor_rounds_ + 1 : 0;
  if (poor_rounds_ < poor_round_limit || settled_seconds_ < patience_ * search_seconds_) return;
  patience_ *= 2;
  start_search();
}

std::optional<RowCounts> Balancer::rebalanced(const Round& round, double margin) const {
  std::vector<double> rates(shares_.size());
  // A device that was not measured keeps its rows, and the others share the rest.
  RowCounts limits(shares_.size());
  std::int64_t measured_rows = 0;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    double rows = 0;
    double seconds = 0;
    for (const auto& [kernel, tally] : round.tallies) {
      rows += tally.parts[i].rows;
      seconds += tally.parts[i].rows * tally.parts[i].seconds;
    }
    if (seconds == 0) continue;
    rates[i] = rows / seconds;
    limits[i] = limits_[i];
    measured_rows += shares_[i];
  }
  RowCounts next = apportion(measured_rows, rates, limits);
  double before = 0;
  double after = 0;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    if (rates[i] == 0) {
      next[i] = shares_[i];
      continue;
    }
    before = std::max(before, static_cast<double>(shares_[i]) / rates[i]);
    after = std::max(after, static_cast<double>(next[i]) / rates[i]);
  }
  if (after >= before * (1 - margin)) return std::nullopt;
  return next;
}

std::optional<RowCounts> Balancer::without_slowest() const {
  const RowCounts& shares = best_->shares;
  if (devices_in(shares) < 2) return std::nullopt;
  const auto slowest = std::ranges::min_element(
      shares, {}, [](std::int64_t rows) { return rows != 0 ? rows : INT64_MAX; });
  std::vector<double> weights(shares.begin(), shares.end());
  weights[slowest - shares.begin()] = 0;
  RowCounts next = apportion(rows_, weights, limits_);
  if (devices_in(next) >= devices_in(shares)) return std::nullopt;
  return next;
}

std::optional<RowCounts> Balancer::fastest_alone() const {
  const auto fastest = std::ranges::max_element(best_->shares) - best_->shares.begin();
  if (limits_[fastest] < rows_) return std::nullopt;
  RowCounts next(shares_.size());
  next[fastest] = rows_;
  return next;
}

}  // namespace heddle::detail
