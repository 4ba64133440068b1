// Decides how many rows each device gets. It reads no clock and touches no device.
//
// A search goes in rounds, each of which times one split. Shares move towards the measured rates
// until that promises little. Rates cannot show that devices compete for cores or that halos cost
// more than they save, so the slowest device is then left out for as long as that pays, and the
// fastest is tried alone. The best split stays until the work changes or it is clearly outdone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

namespace heddle::detail {

/// A number of rows for each device.
using RowCounts = std::vector<std::int64_t>;

/// Deals out `rows` in proportion to the weights, within limits whose sum is at least `rows`. A
/// device of weight 0 gets only what the others cannot hold.
[[nodiscard]] RowCounts apportion(std::int64_t rows, std::span<const double> weights,
                                  const RowCounts& limits);

/// What one launch took.
struct LaunchSample {
  struct Part {
    double rows = 0;
    double seconds = 0;
  };

  /// Tells kernels apart.
  std::uint64_t kernel = 0;
  /// From when it could start until every part had ended, with its transfers; or 0.
  double seconds = 0;
  /// The kernel alone, on each device.
  std::vector<Part> parts;
};

class Balancer {
 public:
  /// Starts a search from `shares`.
  Balancer(RowCounts shares, RowCounts limits);

  [[nodiscard]] const RowCounts& shares() const noexcept { return shares_; }
  [[nodiscard]] bool settled() const noexcept { return stage_ == Stage::settled; }

  /// How many more launches of this kernel end the round.
  [[nodiscard]] std::size_t launches_wanted(std::uint64_t kernel) const;

  /// Takes a launch that ran with the present shares.
  void record(const LaunchSample& sample);

  /// Searches again if the shares no longer fit, or a limit that held them back has risen.
  void set_limits(RowCounts limits);

 private:
  enum class Stage { sharing, alone, settled };

  /// One kernel's launches in a round. Disturbances only add time, so it keeps the least.
  struct Tally {
    std::size_t launches = 0;
    double rows = 0;  ///< Of all but the first launch, as are the others.
    double seconds_per_row = 0;
    std::vector<LaunchSample::Part> parts;  ///< All its rows, and the seconds for one.
  };

  struct Round {
    RowCounts shares;
    std::map<std::uint64_t, Tally> tallies;

    [[nodiscard]] double seconds() const;
    /// Its time over the other's, on the kernels that both timed.
    [[nodiscard]] std::optional<double> relative_to(const Round& other) const;
  };

  void start_search();
  void continue_search(const Round& round);
  void watch(const Round& round);
  void settle();
  /// Other shares for the same devices, if they promise to save more than `margin` of the time.
  [[nodiscard]] std::optional<RowCounts> rebalanced(const Round& round, double margin) const;
  [[nodiscard]] std::optional<RowCounts> without_slowest() const;
  [[nodiscard]] std::optional<RowCounts> fastest_alone() const;

  std::int64_t rows_;
  RowCounts shares_;
  RowCounts limits_;
  Stage stage_ = Stage::sharing;
  std::map<std::uint64_t, Tally> tallies_;
  std::set<std::uint64_t> known_kernels_;

  std::optional<Round> best_;
  std::optional<Round> alone_;
  int moves_left_ = 0;
  /// The best round so far had the devices that are now being tried.
  bool leading_ = false;
  /// Rounds in a row that had no kernel of the best one's.
  int foreign_rounds_ = 0;
  int foreign_round_limit_ = 0;

  double search_seconds_ = 0;
  double settled_seconds_ = 0;
  double patience_;
  int poor_rounds_ = 0;
};

}  // namespace heddle::detail
