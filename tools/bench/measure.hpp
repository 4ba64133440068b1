#pragma once

#include "bench/contender.hpp"

namespace heddle::bench {

/// How one contender did on one kernel. It has neither a time nor a fault if it lacks the kernel.
struct Result {
  std::optional<double> median_ms;
  std::size_t launches = 0;
  /// A wrong result or an error. There is then no time.
  std::optional<std::string> fault;
  /// Where it is weighed: its buffers and the most that a launch took besides, over its buffers.
  std::optional<double> memory;
};

struct Row {
  std::string kernel;
  std::string size;
  /// One for each contender.
  std::vector<Result> results;

  /// A contender's time over the first contender's, if both have one.
  [[nodiscard]] std::optional<double> ratio(std::size_t contender) const;
};

struct Effort {
  /// Contenders take turns, so that a drift in the machine's speed falls on all alike.
  int turns = 3;
  /// A turn lasts until it has reached both.
  int launches_per_turn = 3;
  double milliseconds_per_turn = 100;
};

/// Checks each contender's first launch, which is not timed, and then times those that were right.
/// `starting` is told of each check and turn, as in "cpu, turn 2 of 3", outside what is timed.
Row measure(const Workload& workload, std::span<const Contender> contenders, const Effort& effort,
            const std::function<void(const std::string& step)>& starting = {});

struct MeanRatio {
  double value = 0;
  std::size_t kernels = 0;
};

/// The geometric mean of `Row::ratio` over the rows that have one.
std::optional<MeanRatio> mean_ratio(std::span<const Row> rows, std::size_t contender);

}  // namespace heddle::bench
