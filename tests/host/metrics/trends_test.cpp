#include <random>

#include "host/metrics/fixture.hpp"

namespace heddle::test {
namespace {

class Trends : public testing::Test {
 protected:
  void run(int count, std::chrono::nanoseconds time, const char* strategy = "avx2",
           const char* workload = "", std::uint64_t elements = 1000) {
    for (int i = 0; i < count; ++i) analyser.record_execution(strategy, elements, time, workload);
  }

  KeyTrend of(std::string_view key = "execution_avx2_large") {
    for (const KeyTrend& trend : analyser.trends()) {
      if (trend.key == key) return trend;
    }
    ADD_FAILURE() << "no trend for " << key;
    return {};
  }

  PerformanceAnalyser analyser;
};

TEST_F(Trends, FollowTheTimeForAnElement) {
  run(4, 100us);
  run(4, 75us);
  EXPECT_EQ(to_string(of().trend), "improving");
  EXPECT_NEAR(of().time_change, -0.25, 1e-6);
  run(8, 200us);
  EXPECT_EQ(to_string(of().trend), "declining");
  analyser.reset();
  run(20, 100us, "avx2", "", 1000);
  run(20, 900us, "avx2", "", 9000);
  EXPECT_EQ(to_string(of().trend), "stable");
}

TEST_F(Trends, AreStableForASmallChangeOrFewRuns) {
  run(3, 100us);
  run(3, 10us);
  EXPECT_EQ(of().trend, Trend::stable);
  analyser.reset();
  run(50, 100us);
  run(50, 104us);
  EXPECT_EQ(of().trend, Trend::stable);
}

TEST_F(Trends, SeldomMistakeNoiseAndSeeThroughIt) {
  std::mt19937 random(1);
  int false_alarms = 0;
  int noticed = 0;
  for (int trial = 0; trial < 200; ++trial) {
    analyser.reset();
    for (int i = 0; i < 64; ++i) run(1, 1us * (100 + random() % 200));
    false_alarms += of().trend != Trend::stable;
    for (int i = 0; i < 64; ++i) run(1, 1500ns * (100 + random() % 200));
    noticed += of().trend == Trend::declining;
  }
  EXPECT_LE(false_alarms, 10);
  EXPECT_GE(noticed, 195);
}

TEST_F(Trends, ForgetAllButTheLast128Runs) {
  run(1000, 500us);
  run(64, 100us);
  EXPECT_EQ(of().trend, Trend::improving);
  run(64, 100us);
  EXPECT_EQ(of().trend, Trend::stable);
  EXPECT_EQ(of().time_change, 0);
  EXPECT_EQ(of().samples, 128);
}

TEST_F(Trends, DoNotTakeAHeavierWorkloadForADecline) {
  run(50, 1us, "avx2", "saxpy");
  run(50, 900us, "avx2", "nbody");
  EXPECT_EQ(of().trend, Trend::stable);
  EXPECT_EQ(of().samples, 100);
}

TEST_F(Trends, NameTheFastestStrategyAndTheGainOverScalar) {
  run(3, 100us, "avx2");
  EXPECT_EQ(of().fastest_strategy, "avx2");
  EXPECT_FALSE(of().gain_over_scalar);
  run(3, 400us, "Scalar");
  run(3, 50us, "avx512");
  run(3, 1ns, "sse4.2", "", 10);
  for (const auto& [strategy, gain] : {std::pair{"scalar", 1}, {"avx2", 4}, {"avx512", 8}}) {
    const KeyTrend trend = of(std::string("execution_") + strategy + "_large");
    EXPECT_EQ(trend.fastest_strategy, "avx512");
    EXPECT_NEAR(trend.gain_over_scalar.value(), gain, 1e-6);
  }
  EXPECT_FALSE(of("execution_sse4.2_small").gain_over_scalar);
}

TEST_F(Trends, CompareStrategiesOnlyOnWorkloadsThatBothRan) {
  run(1, 900us, "avx2", "nbody");
  run(1, 8us, "scalar", "saxpy");
  EXPECT_EQ(of().fastest_strategy, "avx2");
  EXPECT_FALSE(of().gain_over_scalar);
  run(1, 4us, "avx2", "saxpy");
  EXPECT_NEAR(of().gain_over_scalar.value(), 2, 1e-6);
  run(1, 7200us, "scalar", "nbody");
  EXPECT_NEAR(of().gain_over_scalar.value(), 4, 1e-6);
}

TEST_F(Trends, CompareTheStrategiesOfAReduction) {
  analyser.record_reduction("min", 10, 1ns);
  analyser.record_reduction("sum", 10, 1ns);
  analyser.record_reduction("sum", 10, 90ns, "scalar");
  analyser.record_reduction("sum", 10, 30ns, "sse4.2");
  analyser.record_reduction("sum", 10, 45ns, "avx2");
  EXPECT_EQ(of("reduction_sum_small").fastest_strategy, "sse4.2");
  EXPECT_NEAR(of("reduction_sum_small").gain_over_scalar.value(), 3, 1e-6);
  EXPECT_EQ(of("reduction_min_small").fastest_strategy, "");
  EXPECT_FALSE(of("reduction_min_small").gain_over_scalar);
}

TEST_F(Trends, LeaveOutRunsWithNoTimeOrNoElements) {
  run(10, 0ns, "avx2", "", 10);
  run(10, 5ns, "avx2", "", 0);
  run(10, 5ns, "scalar", "", 10);
  const KeyTrend trend = of("execution_avx2_small");
  EXPECT_EQ(trend.samples, 0);
  EXPECT_EQ(trend.time_change, 0);
  EXPECT_FALSE(trend.gain_over_scalar);
}

}  // namespace
}  // namespace heddle::test
