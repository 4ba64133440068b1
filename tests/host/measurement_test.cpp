// What the scheduler tells the metrics.
#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using Measurement = HostTest;
using std::chrono::milliseconds;

TEST_F(Measurement, ALaunchCountsOnceWithItsDeviceTimeInvocationsAndPlan) {
  const Kernel kernel = compile(
      gpu, set_source, [](const mock::Run& run) { run.duration = milliseconds(run.scalar()); },
      KernelConfiguration().set_block({4, 2}));
  const auto buffer = zeros();
  kernel.launch(groups(3), {buffer, 10});
  runtime()
      .record([&] {
        kernel.launch(groups(1), {buffer, 20});
        kernel.launch(groups(1), {buffer, 60});
      })
      .launch()
      .wait();
  KernelMetrics metrics = runtime().metrics().kernels().at(0);
  EXPECT_EQ(metrics.name + " " + metrics.device + " " + metrics.strategy, "sample mock:1 mock");
  EXPECT_EQ(metrics.device_timed_launches, 3U);
  EXPECT_EQ(metrics.elements, 40U);
  EXPECT_EQ(metrics.total_time, milliseconds(90));
  EXPECT_EQ(metrics.least_time, milliseconds(10));
  EXPECT_EQ(metrics.most_time, milliseconds(60));

  kernel.launch(groups(70000), {buffer, 1}).wait();
  metrics = runtime().metrics().kernels().at(0);
  EXPECT_EQ(metrics.launches, 4U);
  EXPECT_EQ(metrics.elements, 40U + 560000U);
  EXPECT_EQ(runtime().metrics().analyser().statistics().executions, 4U);
}

TEST_F(Measurement, BurstsOfSmallLaunchesAreSampledUnlessTheyAreTraced) {
  const Kernel kernel = setter(gpu).bind({zeros(), 1});
  kernel.launch(groups(1)).wait();
  const auto timed_replays = [&](std::uint32_t launches, std::uint32_t size) {
    const Graph graph = runtime().record([&] {
      for (std::uint32_t i = 0; i < launches; ++i) kernel.launch(threads(size));
    });
    runtime().metrics().reset();
    for (int replay = 0; replay < 31; ++replay) graph.launch().wait();
    const KernelMetrics metrics = runtime().metrics().kernels().at(0);
    EXPECT_EQ(metrics.launches, 31 * launches);
    return metrics.timed_launches / launches;
  };
  EXPECT_EQ(timed_replays(16, 1), 9U);
  EXPECT_EQ(timed_replays(16, 1), 1U);
  EXPECT_EQ(timed_replays(15, 1), 31U);
  EXPECT_EQ(timed_replays(16, 20'000), 31U);
  runtime().metrics().start_trace();
  EXPECT_EQ(timed_replays(16, 1), 31U);
}

TEST_F(Measurement, TheHostTimesEachLaunchOfAPluginThatCannot) {
  probe.timestamps = false;
  const Kernel kernel = gated_setter(gpu);
  const auto buffer = zeros();
  for (int i = 0; i < 100; ++i) kernel.launch(groups(1), {buffer, 1});
  gate.open = true;
  runtime().wait_idle();
  const KernelMetrics metrics = runtime().metrics().kernels().at(0);
  EXPECT_EQ(metrics.timed_launches, 100U);
  EXPECT_EQ(metrics.device_timed_launches, 0U);
  EXPECT_GT(metrics.least_time.count(), 0);
}

TEST_F(Measurement, LaunchesThatFailOrNeverRunAreFailures) {
  const auto buffer = zeros();
  failing_setter(cpu).launch(groups(1), {buffer, 1});
  const Event dependant = mixer(gpu).launch(groups(1), {buffer, zeros(), 1});
  gate.open = true;
  EXPECT_THROW(dependant.wait(), Error);
  const std::vector<KernelMetrics> kernels = runtime().metrics().kernels();
  ASSERT_EQ(kernels.size(), 2U);
  for (const KernelMetrics& metrics : kernels) {
    EXPECT_EQ(metrics.launches, 1U);
    EXPECT_EQ(metrics.failures, 1U);
    EXPECT_EQ(metrics.timed_launches, 0U);
  }
}

TEST_F(Measurement, BytesAreCountedInEachDirectionAndNoneMoveForTheProcessor) {
  const auto source = runtime().buffer(Words(100, 1));
  const auto target = zeros(100);
  mixer(cpu).launch(groups(1), {source, zeros(100), 1});
  mixer(gpu).launch(groups(1), {source, target, 1});
  target.slice(0, 10).copy_from(source.slice(0, 10));
  static_cast<void>(target.slice(0, 50).read());
  const DeviceMetrics metrics = metrics_of(gpu);
  EXPECT_EQ(metrics.bytes_to_device, 400U);
  EXPECT_EQ(metrics.bytes_within_device, 40U);
  EXPECT_EQ(metrics.bytes_from_device, 200U);
  EXPECT_EQ(metrics.memory_in_use, probe.device_bytes);
  EXPECT_EQ(metrics_of(cpu).transfers, 0U);
}

TEST_F(Measurement, CompilesAreCountedByWhereTheirCodeCameFrom) {
  for (int i = 0; i < 3; ++i) compile(gpu, set_source);
  EXPECT_THROW(compile(gpu, "#version 450\nmistake"), Error);
  const DeviceMetrics metrics = metrics_of(gpu);
  EXPECT_EQ(metrics.cache_misses, 2U);
  EXPECT_EQ(metrics.compile_failures, 1U);
  EXPECT_EQ(metrics.memory_cache_hits, 2U);
  EXPECT_GT(metrics.compile_time.count(), 0);
}

}  // namespace
}  // namespace heddle::test
