#include <atomic>
#include <cmath>
#include <random>
#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include "host/metrics/fixture.hpp"

namespace heddle::test {
namespace {

using Meters = MeterTest;

TEST_F(Meters, AKernelHasItsPlanCountsAndTimes) {
  detail::KernelMeter& saxpy = kernel("saxpy");
  EXPECT_TRUE(metrics.kernels().empty());
  saxpy.record(ran(10));
  saxpy.record(ran(60));
  saxpy.record({.span = {0, 20}, .timed_by = TimedBy::host, .invocations = 7000});
  saxpy.record({.span = {0, 900}, .timed_by = TimedBy::host, .invocations = 5, .failed = true});
  saxpy.record({.span = {0, 77}, .invocations = 5, .failed = true});
  const KernelMetrics got = metrics.kernels().at(0);
  EXPECT_EQ(std::tie(got.name, got.device, got.strategy), std::tuple("saxpy", "cpu:0", "avx2"));
  EXPECT_EQ(got.lanes, 16);
  EXPECT_EQ(got.threads, 4);
  EXPECT_EQ(got.launches, 5);
  EXPECT_EQ(got.failures, 2);
  EXPECT_EQ(got.failed_time, 900ns);
  EXPECT_EQ(got.timed_launches, 3);
  EXPECT_EQ(got.device_timed_launches, 2);
  EXPECT_EQ(got.total_time, 90ns);
  EXPECT_EQ(got.mean_time, 30ns);
  EXPECT_EQ(got.least_time, 10ns);
  EXPECT_EQ(got.most_time, 60ns);
  EXPECT_EQ(got.median_time, 20ns);
  EXPECT_EQ(got.p99_time, 60ns);
  EXPECT_EQ(got.elements, 9000);
  EXPECT_EQ(got.elements_per_second, 1e11);
  EXPECT_EQ(metrics.analyser().statistics().executions_started, 4);
  EXPECT_EQ(metrics.analyser().snapshot("execution_avx2_large").value().runs, 3);
}

TEST_F(Meters, ALaunchWithNoSizeOrNoTimeLeavesTheRateAlone) {
  kernel("k").record(ran(1000, 1000));
  kernel("k").record({.span = {0, 5000}, .timed_by = TimedBy::device});
  kernel("k").record({.invocations = 8000});
  const KernelMetrics got = metrics.kernels().at(0);
  EXPECT_EQ(got.total_time, 6us);
  EXPECT_EQ(got.elements, 9000);
  EXPECT_EQ(got.elements_per_second, 1e9);
  EXPECT_EQ(metrics.analyser().statistics().executions, 1);
}

TEST_F(Meters, ATimeThatRunsBackwardsOrPastTheHistogramDoesNoHarm) {
  kernel("k").record(ran(-5));
  EXPECT_EQ(metrics.kernels().at(0).total_time, 0ns);
  EXPECT_EQ(metrics.kernels().at(0).elements_per_second, 0);
  for (int i = 0; i < 4; ++i) kernel("long").record(ran(std::int64_t{1} << 60));
  EXPECT_EQ(metrics.kernels().at(1).median_time.count(), std::int64_t{1} << 60);
}

TEST_F(Meters, PercentilesAreWithinTheirBoundAtEveryScale) {
  std::mt19937_64 random(7);
  for (int bits = 1; bits <= 46; ++bits) {
    metrics.reset();
    detail::KernelMeter& k = kernel("k");
    std::vector<std::int64_t> times(1000);
    for (std::int64_t& time : times) {
      time = static_cast<std::int64_t>(random() >> (64 - bits) >> random() % 4);
      k.record(ran(time));
    }
    std::ranges::sort(times);
    const KernelMetrics got = metrics.kernels().at(0);
    EXPECT_LE(std::abs(got.median_time.count() - times[499]), times[499] / 64) << bits;
    EXPECT_LE(std::abs(got.p99_time.count() - times[989]), times[989] / 64) << bits;
  }
}

TEST_F(Meters, KernelsShareAMeterOnlyWithTheSameDeviceNameAndPlan) {
  const TextPairs plan{{"note", "x"}, {"threads", "4"}, {"lanes", "16"}, {"strategy", "avx2"}};
  const detail::KernelMeter* first = &kernel("k");
  EXPECT_EQ(&meter->kernel(cpu, "k", plan), first);
  EXPECT_NE(&meter->kernel(gpu, "k", plan), first);
  EXPECT_NE(&kernel("K"), first);
  EXPECT_NE(&kernel("k", "avx512"), first);
  EXPECT_NE(&kernel("k", "avx2", "8"), first);
  EXPECT_EQ(&meter->device(cpu), &meter->device(DeviceInfo(cpu)));
  EXPECT_EQ(metrics.devices().size(), 2);
}

TEST_F(Meters, KernelsPastTheLimitAreCountedTogether) {
  const detail::KernelMeter* first = &kernel("0");
  for (int i = 0; i < 5000; ++i) kernel(std::to_string(i)).record(ran(10));
  EXPECT_EQ(&kernel("0"), first);
  const std::vector<KernelMetrics> got = metrics.kernels();
  ASSERT_EQ(got.size(), 4097);
  EXPECT_EQ(got.back().name, "(other)");
  EXPECT_EQ(got.back().launches, 5000 - 4096);
  EXPECT_EQ(metrics.analyser().statistics().executions, 5000);
  EXPECT_EQ(metrics.analyser().trends().at(0).samples, 4096);
}

TEST_F(Meters, ElementsAreVectorisedOrScalarOnlyWhereThePlanSays) {
  kernel("k", "avx2", "8").record(ran(1, 1));
  kernel("k", "avx2", "1").record(ran(1, 10));
  kernel("k", "scalar", "32").record(ran(1, 100));
  kernel("k", "fpga", "8 or so").record(ran(1, 1000));
  meter->kernel(gpu, "k", {}).record(ran(1, 10000));
  const AnalyserStatistics got = metrics.analyser().statistics();
  EXPECT_EQ(got.elements, 11111);
  EXPECT_EQ(got.vectorised_elements, 1);
  EXPECT_EQ(got.scalar_elements, 110);
  EXPECT_EQ(got.executions_by_strategy.at("unknown"), 1);
}

TEST_F(Meters, AKernelsNameIsItsWorkload) {
  kernel("saxpy").record(ran(1000));
  kernel("nbody", "scalar", "1").record(ran(90000));
  EXPECT_FALSE(metrics.analyser().trends().at(0).gain_over_scalar);
  metrics.analyser().record_execution("scalar", 1000, 6us, "saxpy");
  EXPECT_NEAR(metrics.analyser().trends().at(0).gain_over_scalar.value(), 6, 1e-6);
}

TEST_F(Meters, ADeviceCountsTransfersAndCompiles) {
  detail::DeviceMeter& device = meter->device(gpu);
  device.record({TransferDirection::to_device, 1, {0, 10}, TimedBy::device});
  device.record({TransferDirection::from_device, 20, {0, 20}, TimedBy::host});
  device.record({TransferDirection::within_device, 300, {0, 40}});
  device.record(detail::TransferRecord{.bytes = 4000, .failed = true});
  device.record({"k", KernelOrigin::compiler, {0, 1000}});
  device.record({"k", KernelOrigin::compiler, {0, 2000}, true});
  device.record({"k", KernelOrigin::disk_cache, {0, 50}});
  for (int i = 0; i < 3; ++i) device.record({"k", KernelOrigin::memory_cache, {0, 1}});
  const DeviceMetrics got = metrics.devices().at(0);
  EXPECT_EQ(std::tie(got.id, got.name), std::tie(gpu.id, gpu.name));
  EXPECT_EQ(got.transfers, 4);
  EXPECT_EQ(got.transfer_failures, 1);
  EXPECT_EQ(got.bytes_to_device, 1);
  EXPECT_EQ(got.bytes_from_device, 20);
  EXPECT_EQ(got.bytes_within_device, 300);
  EXPECT_EQ(got.transfer_time, 30ns);
  EXPECT_EQ(got.cache_misses, 2);
  EXPECT_EQ(got.compile_failures, 1);
  EXPECT_EQ(got.disk_cache_hits, 1);
  EXPECT_EQ(got.memory_cache_hits, 3);
  EXPECT_EQ(got.compile_time, 3us);
  EXPECT_EQ(got.cache_hit_time, 53ns);
}

TEST_F(Meters, ResetZeroesCountsButKeepsTheMemoryThatIsHeld) {
  detail::DeviceMeter& device = meter->device(cpu);
  device.memory_taken(100);
  device.memory_taken(50);
  device.memory_given_back(100);
  device.set_idle_memory(100);
  device.pool_hit();
  device.pool_miss();
  device.pool_miss();
  detail::KernelMeter& k = kernel("k");
  k.record(ran(900));
  const auto memory = [&] {
    const DeviceMetrics got = metrics.devices().at(0);
    return std::vector{got.memory_in_use, got.peak_memory, got.idle_memory, got.pool_hits,
                       got.pool_misses};
  };
  EXPECT_THAT(memory(), testing::ElementsAre(50, 150, 100, 1, 2));
  metrics.reset();
  EXPECT_THAT(memory(), testing::ElementsAre(50, 50, 100, 0, 0));
  EXPECT_EQ(metrics.devices().at(0).id, "cpu:0");
  EXPECT_TRUE(metrics.kernels().empty());
  k.record(ran(30));
  EXPECT_EQ(metrics.kernels().at(0).most_time, 30ns);
  EXPECT_EQ(metrics.analyser().statistics().total_time, 30ns);
}

TEST(MetersAnalyser, OutlivesItsMeter) {
  auto meter = std::make_shared<detail::Meter>();
  meter->kernel({.id = "cpu:0"}, "k", {}).record({{0, 9}, TimedBy::host, 5});
  const PerformanceAnalyser analyser = detail::Meter::metrics(std::move(meter)).analyser();
  EXPECT_EQ(analyser.snapshot("execution_unknown_small").value().total_time, 9ns);
}

TEST_F(Meters, AForkedChildIsRefusedTheRuntimesMetricsButKeepsItsOwnAnalyser) {
  const PerformanceAnalyser own;
  const pid_t child = fork();
  if (child == 0) {
    const auto is_refused = refused(ErrorCode::invalid_argument, "fork");
    own.record_execution("avx2", 1, 1ns);
    _exit(testing::Value([&] { return metrics.kernels(); }, is_refused) &&
                  testing::Value([&] { return metrics.to_chrome_trace(); }, is_refused) &&
                  testing::Value([&] { metrics.analyser().reset(); }, is_refused)
              ? 0
              : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST_F(Meters, ThreadsRecordWhileAnotherReadsAndNothingIsLost) {
  constexpr int writers = 4;
  constexpr int rounds = 1000;
  const auto race = [&](const std::function<void()>& meanwhile) {
    std::atomic<int> finished = 0;
    std::vector<std::jthread> threads;
    for (int i = 0; i < writers; ++i) {
      threads.emplace_back([&] {
        for (int round = 0; round < rounds; ++round) {
          kernel(std::to_string(round % 8)).record(ran(round));
          detail::DeviceMeter& device = meter->device(gpu);
          device.memory_taken(8);
          device.record({TransferDirection::to_device, 2, {0, round}, TimedBy::host});
          device.record({"a name too long for a short string", KernelOrigin::compiler, {0, 1}});
          device.memory_given_back(8);
          metrics.analyser().start_reduction("sum", 10).complete();
        }
        ++finished;
      });
    }
    while (finished < writers) {
      for (const KernelMetrics& got : metrics.kernels())
        EXPECT_EQ(got.launches, got.timed_launches);
      metrics.start_trace(16);
      static_cast<void>(metrics.to_json() + metrics.to_prometheus() + metrics.to_chrome_trace());
      meanwhile();
    }
  };
  race([&] { metrics.reset(); });
  metrics.reset();
  race([&] { metrics.stop_trace(); });
  for (const KernelMetrics& got : metrics.kernels()) EXPECT_EQ(got.launches, writers * rounds / 8);
  EXPECT_EQ(metrics.devices().at(1).bytes_to_device, 2 * writers * rounds);
  EXPECT_EQ(metrics.devices().at(1).memory_in_use, 0);
  EXPECT_EQ(metrics.analyser().statistics().executions, writers * rounds);
  EXPECT_EQ(metrics.analyser().statistics().reductions, writers * rounds);
}

}  // namespace
}  // namespace heddle::test
