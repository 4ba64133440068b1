#include "host/fixture.hpp"

namespace heddle::test {
namespace {

/// With and without the plugin's help.
class IndirectLaunch : public HostTest, public testing::WithParamInterface<bool> {
 protected:
  IndirectLaunch() { probe.indirect_dispatch = GetParam(); }

  /// Adds the number of groups that run to its buffer.
  Kernel group_counter(const char* device) {
    return compile(device, set_source, [](const mock::Run& run) {
      const auto [x, y, z] = run.dispatch.group_count;
      run.buffer(0)[0] += x * y * z;
    });
  }
};

INSTANTIATE_TEST_SUITE_P(Plugins, IndirectLaunch, testing::Bool());

TEST_P(IndirectLaunch, TheCountsAreThoseThatEarlierWorkWrites) {
  for (const char* device : {cpu, gpu}) {
    gate.open = false;
    const auto counts = zeros(3);
    const auto total = zeros(2).slice(1);
    gated_setter(device).launch(groups(1), {counts, 2});
    const Event event = group_counter(device).launch_indirect(counts, {total, 0});
    counts.fill(5);
    EXPECT_FALSE(event.done());
    gate.open = true;
    EXPECT_THAT(total.read(), ElementsAre(8));
  }
}

TEST_P(IndirectLaunch, TheCountsComeBackOnlyIfThePluginCannotReadThem) {
  const auto counts = zeros(3);
  setter(gpu).launch(groups(1), {counts, 2});
  group_counter(gpu).launch_indirect(counts, {zeros(), 0}).wait();
  EXPECT_EQ(metrics_of(gpu).bytes_from_device, GetParam() ? 0U : 12U);
  EXPECT_EQ(runtime().metrics().kernels().at(0).elements, 1U + 8U);
}

TEST_P(IndirectLaunch, ACountOfZeroRunsNothing) {
  const auto total = zeros();
  const Kernel kernel = group_counter(gpu);
  kernel.launch_indirect(runtime().buffer(Words{4, 0, 1}), {total, 0}).wait();
  kernel.launch(groups(3), {total, 0});
  EXPECT_THAT(total.read(), ElementsAre(3));
}

TEST_P(IndirectLaunch, CountsFromAFailedLaunchFailIt) {
  gate.open = true;
  const auto counts = zeros(3);
  failing_setter(cpu).launch(groups(1), {counts, 1});
  const Event event = group_counter(gpu).launch_indirect(counts, {zeros(), 0});
  expect_error(ErrorCode::kernel_failed, {gpu, "planted fault"}, [&] { event.wait(); });
}

TEST_P(IndirectLaunch, AGraphReadsTheCountsInEachReplay) {
  const auto counts = zeros(3);
  const auto total = zeros();
  const Kernel kernel = group_counter(gpu);
  const Graph graph = runtime().record([&] { kernel.launch_indirect(counts, {total, 0}); });
  for (const std::uint32_t count : {2, 0, 3}) {
    counts.fill(count);
    graph.launch();
  }
  EXPECT_THAT(total.read(), ElementsAre(8 + 27));
}

TEST_P(IndirectLaunch, TheBufferMustHoldThreeCounts) {
  expect_error(ErrorCode::invalid_argument, {"kernel 'sample'", "2 elements", "3"},
               [&] { group_counter(cpu).launch_indirect(zeros(2), {zeros(), 0}); });
}

TEST_P(IndirectLaunch, CountsThatTheHostReadsMayPassTheDevicesLimit) {
  const auto total = zeros();
  // No device reads counts at an odd address.
  const auto counts = runtime().buffer<std::byte>(13).slice(1).as<std::uint32_t>();
  const Kernel kernel = group_counter(gpu);
  counts.write(Words{100000, 2, 1});
  kernel.launch_indirect(counts, {total, 0});
  EXPECT_THAT(total.read(), ElementsAre(200000));
  counts.fill(UINT32_MAX);
  const Event event = kernel.launch_indirect(counts, {total, 0});
  expect_error(ErrorCode::limit_exceeded, {gpu, "4294967295"}, [&] { event.wait(); });
}

}  // namespace
}  // namespace heddle::test
