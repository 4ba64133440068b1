#include <thread>

#include "host/metrics/fixture.hpp"

namespace heddle::test {
namespace {

using Counts = std::map<std::string, std::uint64_t>;

TEST(Analyser, SizeClassesChangeAtTheirBounds) {
  const std::map<std::uint64_t, std::string_view> expected{
      {0, "small"},        {99, "small"},       {100, "medium"},    {999, "medium"},
      {1'000, "large"},    {9'999, "large"},    {10'000, "xlarge"}, {999'999, "xlarge"},
      {1'000'000, "huge"}, {UINT64_MAX, "huge"}};
  for (const auto& [elements, name] : expected) EXPECT_EQ(to_string(size_class(elements)), name);
}

TEST(Analyser, StatisticsAddUpWhatWasFed) {
  const PerformanceAnalyser analyser;
  analyser.record_execution("AVX512", 5000, 100ns);
  analyser.record_execution("avx512", 50, 200ns, "another");
  analyser.start_execution("scalar", 950).complete(600ns);
  analyser.record_reduction("Sum", 10, 7us);
  analyser.start_reduction("max", 10).complete(1us);
  analyser.record_vectorised_elements(4500);
  analyser.record_scalar_elements(1500);
  const AnalyserStatistics statistics = analyser.statistics();
  EXPECT_EQ(statistics.executions_started, 3);
  EXPECT_EQ(statistics.executions, 3);
  EXPECT_EQ(statistics.elements, 6000);
  EXPECT_EQ(statistics.total_time, 900ns);
  EXPECT_EQ(statistics.mean_time, 300ns);
  EXPECT_EQ(statistics.vectorised_elements, 4500);
  EXPECT_EQ(statistics.scalar_elements, 1500);
  EXPECT_EQ(statistics.vectorised_ratio, 0.75);
  EXPECT_EQ(statistics.reductions_started, 2);
  EXPECT_EQ(statistics.reductions, 2);
  EXPECT_EQ(statistics.executions_by_strategy, (Counts{{"avx512", 2}, {"scalar", 1}}));
  EXPECT_EQ(statistics.reductions_by_operation, (Counts{{"max", 1}, {"sum", 1}}));
}

TEST(Analyser, ASnapshotIsFoundInAnyLetterCase) {
  const PerformanceAnalyser analyser;
  analyser.record_execution("avx512", 1000, 1us, "one");
  analyser.record_execution("Avx512", 7000, 3us, "another");
  analyser.record_reduction("sum", 99, 5ns);
  const KeyStatistics large = analyser.snapshot("Execution_AVX512_Large").value();
  EXPECT_EQ(large.key, "execution_avx512_large");
  EXPECT_EQ(large.size, SizeClass::large);
  EXPECT_EQ(large.runs, 2);
  EXPECT_EQ(large.elements, 8000);
  EXPECT_EQ(large.total_time, 4us);
  EXPECT_EQ(large.mean_time, 2us);
  EXPECT_EQ(large.least_time, 1us);
  EXPECT_EQ(large.most_time, 3us);
  EXPECT_EQ(large.elements_per_second, 2e9);
  EXPECT_EQ(analyser.snapshot("REDUCTION_SUM_SMALL").value().runs, 1);
  EXPECT_EQ(analyser.snapshots().size(), 2);
  for (const char* key :
       {"", "execution_avx512", "execution_avx512_small", "reduction_min_small"}) {
    EXPECT_FALSE(analyser.snapshot(key)) << key;
  }
}

TEST(Analyser, ARunIsTimedFromItsStartAndCompletesOnce) {
  const PerformanceAnalyser analyser;
  const auto before = std::chrono::steady_clock::now();
  PerformanceAnalyser::Run first = analyser.start_execution("avx2", 10);
  std::this_thread::sleep_for(1ms);
  PerformanceAnalyser::Run moved = std::move(first);
  moved.complete();
  const auto elapsed = std::chrono::steady_clock::now() - before;
  moved.complete();
  moved.complete(1h);
  EXPECT_EQ(analyser.statistics().executions, 1);
  EXPECT_GE(analyser.statistics().total_time, 1ms);
  EXPECT_LE(analyser.statistics().total_time, elapsed);
}

TEST(Analyser, ADroppedRunCountsOnlyAsStarted) {
  const PerformanceAnalyser analyser;
  static_cast<void>(analyser.start_execution("avx2", 10));
  EXPECT_EQ(analyser.statistics().executions_started, 1);
  EXPECT_EQ(analyser.statistics().executions, 0);
  EXPECT_TRUE(analyser.snapshots().empty());
}

TEST(Analyser, ResetForgetsAllButRunsUnderWay) {
  const PerformanceAnalyser analyser;
  analyser.record_execution("avx2", 10, 1us);
  analyser.record_reduction("sum", 10, 1us);
  analyser.record_vectorised_elements(8);
  PerformanceAnalyser::Run run = analyser.start_execution("avx2", 20);
  analyser.reset();
  EXPECT_EQ(analyser.statistics().executions_started, 0);
  EXPECT_EQ(analyser.statistics().mean_time, 0ns);
  EXPECT_EQ(analyser.statistics().vectorised_ratio, 0);
  EXPECT_TRUE(analyser.statistics().reductions_by_operation.empty());
  EXPECT_TRUE(analyser.trends().empty());
  EXPECT_FALSE(analyser.snapshot("execution_avx2_small"));
  run.complete(5us);
  EXPECT_EQ(analyser.statistics().executions_started, 1);
  EXPECT_EQ(analyser.statistics().elements, 20);
}

TEST(Analyser, BadInputIsRefusedAndCountsNothing) {
  const PerformanceAnalyser analyser;
  const ErrorCode code = ErrorCode::invalid_argument;
  EXPECT_THAT([&] { analyser.record_execution("", 1, 1ns); }, refused(code, "strategy"));
  EXPECT_THAT([&] { analyser.record_reduction("", 1, 1ns); }, refused(code, "operation"));
  EXPECT_THAT([&] { analyser.record_execution("avx2", 1, -3ns); }, refused(code, "-3 ns"));
  EXPECT_EQ(analyser.statistics().executions_started, 0);
  EXPECT_EQ(analyser.statistics().reductions_started, 0);
}

TEST(Analyser, NamesPastTheLimitAreRefusedUntilAReset) {
  const PerformanceAnalyser analyser;
  for (int i = 0; i < 4096; ++i) analyser.record_execution("avx2", 1, 1ns, std::to_string(i));
  const auto one_more = [&] { analyser.record_execution("avx2", 1, 1ns, "new"); };
  EXPECT_THAT(one_more, refused(ErrorCode::limit_exceeded, "4096"));
  analyser.record_execution("avx2", 1, 1ns, "7");
  EXPECT_EQ(analyser.statistics().executions, 4097);
  analyser.reset();
  one_more();
  EXPECT_EQ(analyser.statistics().executions, 1);
}

TEST(Analyser, TotalsStopAtTheirLargestValue) {
  const PerformanceAnalyser analyser;
  const auto longest = std::chrono::nanoseconds::max();
  for (int i = 0; i < 2; ++i) analyser.record_execution("avx2", UINT64_MAX, longest);
  EXPECT_EQ(analyser.statistics().elements, UINT64_MAX);
  EXPECT_EQ(analyser.statistics().total_time, longest);
}

}  // namespace
}  // namespace heddle::test
