#include "group/balancer.hpp"

#include <gmock/gmock.h>

namespace heddle::test {
namespace {

using detail::Balancer;
using detail::RowCounts;

/// Devices on paper.
struct Machine {
  std::vector<double> rates;
  /// While more than one runs: how much slower each is, and what a launch's halos cost.
  double contention = 1;
  double exchange = 0;

  /// Gives the number of the last launch after which rows moved, or 0.
  int run(Balancer& balancer, int launches, std::uint64_t kernel = 1) const {
    int last_move = 0;
    for (int launch = 1; launch <= launches; ++launch) {
      const RowCounts shares = balancer.shares();
      const bool shared = std::ssize(shares) - std::ranges::count(shares, 0) > 1;
      // A launch after a move is far slower on the first device, and there is noise on the last.
      const bool first = launch == last_move + 1;
      detail::LaunchSample sample{.kernel = kernel};
      for (std::size_t i = 0; i < shares.size(); ++i) {
        const auto rows = static_cast<double>(shares[i]);
        double seconds = rows / rates[i] * (shared ? contention : 1);
        if (first && i == 0) seconds += 10;
        if (i + 1 == shares.size() && launch % 2 == 0) seconds *= 1.5;
        sample.parts.push_back({rows, seconds});
        sample.seconds = std::max(sample.seconds, seconds + (shared ? exchange : 0));
      }
      balancer.record(sample);
      if (balancer.shares() != shares) last_move = launch;
    }
    return last_move;
  }
};

Balancer even_start(std::size_t devices) {
  return {RowCounts(devices, 1200 / static_cast<std::int64_t>(devices)), RowCounts(devices, 1200)};
}

TEST(Balancing, RowsAreDealtInProportionWithinLimits) {
  using detail::apportion;
  EXPECT_EQ(apportion(10, std::array{1.0, 1.0, 1.0}, {10, 10, 10}), RowCounts({3, 4, 3}));
  EXPECT_EQ(apportion(100, std::array{8.0, 1.0, 3.0}, {20, 100, 100}), RowCounts({20, 20, 60}));
  EXPECT_EQ(apportion(100, std::array{1.0, 0.0}, {70, 70}), RowCounts({70, 30}));
  EXPECT_EQ(apportion(1, std::array{1.0, 1.0, 1.0}, {1, 0, 0}), RowCounts({1, 0, 0}));
}

TEST(Balancing, SharesSettleSoonOnTheFastestSplitAndStay) {
  const std::pair<Machine, RowCounts> cases[] = {
      {{{300, 100}}, {900, 300}},
      {{{100, 200, 300}}, {200, 400, 600}},
      {{.rates = {100, 400}, .contention = 1.5}, {0, 1200}},
      {{.rates = {100, 150, 100}, .exchange = 20}, {0, 1200, 0}},
      {{{1000, 1000, 10}}, {600, 600, 0}}};
  for (const auto& [machine, expected] : cases) {
    Balancer balancer = even_start(expected.size());
    EXPECT_LE(machine.run(balancer, 2000), 6 * std::ssize(expected));
    EXPECT_TRUE(balancer.settled());
    EXPECT_EQ(balancer.shares(), expected);
  }
}

TEST(Balancing, OnlyALargeAndLastingChangeMovesSettledShares) {
  Balancer balancer = even_start(2);
  Machine{{100, 100}}.run(balancer, 500);
  EXPECT_EQ((Machine{{120, 100}}.run(balancer, 500)), 0);
  EXPECT_EQ((Machine{{300, 100}}.run(balancer, 10)), 0);
  Machine{{300, 100}}.run(balancer, 100);
  EXPECT_EQ(balancer.shares(), RowCounts({900, 300}));
  Machine{.rates = {300, 100}, .contention = 2}.run(balancer, 1000);
  EXPECT_EQ(balancer.shares(), RowCounts({1200, 0}));
  Machine{{100, 300}}.run(balancer, 50, 2);
  EXPECT_EQ(balancer.shares(), RowCounts({300, 900})) << "a new kernel gives each a new chance";
}

TEST(Balancing, SharesSettleWhenKernelsTakeTurnsInPhases) {
  const Machine machine{{300, 100}};
  for (const std::uint64_t phases : {2, 5}) {
    for (const int length : {3, 4, 10}) {
      Balancer balancer = even_start(2);
      for (std::uint64_t i = 0; i < 60; ++i) machine.run(balancer, length, i % phases);
      EXPECT_TRUE(balancer.settled()) << phases << " phases of " << length;
      EXPECT_NEAR(balancer.shares()[0], 900, 100) << phases << " phases of " << length;
    }
  }
}

TEST(Balancing, ADeviceThatWasLeftOutReturnsWhenTheOtherSlows) {
  Balancer balancer = even_start(2);
  Machine{.rates = {400, 100}, .contention = 1.5}.run(balancer, 100);
  EXPECT_EQ(balancer.shares(), RowCounts({1200, 0}));
  Machine{.rates = {25, 100}, .contention = 1.5}.run(balancer, 500);
  EXPECT_EQ(balancer.shares(), RowCounts({0, 1200}));
}

TEST(Balancing, ADeviceThatIsALossKeepsWhatTheOthersCannotHold) {
  const Machine machine{.rates = {1000, 10}, .contention = 2};
  Balancer balancer({600, 600}, {1000, 1000});
  machine.run(balancer, 30);
  EXPECT_EQ(balancer.shares(), RowCounts({1000, 200}));
  balancer.set_limits({700, 700});
  EXPECT_EQ(balancer.shares(), RowCounts({700, 500}));
  balancer.set_limits({1200, 1200});
  machine.run(balancer, 30);
  EXPECT_EQ(balancer.shares(), RowCounts({1200, 0}));
}

}  // namespace
}  // namespace heddle::test
