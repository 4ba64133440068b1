#include "queue/queue.hpp"
#include "rig.hpp"
#include "spy.hpp"

namespace heddle::vulkan {
namespace {

using testing::Each;
using testing::FieldsAre;
using Intervals = std::vector<heddle_interval>;

enum class Timing : std::uint8_t { software, gpu, uncalibrated };

/// Lavapipe as itself, and standing in for the devices that take the other paths.
class TimedBatches : public Rig, public testing::WithParamInterface<Timing> {
 protected:
  void SetUp() override {
    Rig::SetUp();
    ASSERT_TRUE(adapter.calibrates_clocks);
    adapter.calibrates_clocks = GetParam() != Timing::uncalibrated;
    if (GetParam() == Timing::gpu) {
      adapter.properties.core.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    }
  }

  /// Fills of one word each, which do not depend on one another.
  std::vector<sdk::Command> fills(std::uint32_t count) {
    sdk::Buffer* buffer = allocate(4 * std::uint64_t{count});
    std::vector<sdk::Command> commands;
    for (std::uint64_t i = 0; i < count; ++i) commands.emplace_back(sdk::Fill{buffer, 4 * i, 4, 1});
    return commands;
  }

  /// Call it once they have completed.
  static void expect_in_order(std::uint64_t since, const Intervals& intervals) {
    for (const heddle_interval& interval : intervals) {
      ASSERT_LE(since, interval.begin_ns);
      ASSERT_LE(interval.begin_ns, interval.end_ns);
      since = interval.end_ns;
    }
    EXPECT_LE(since, host_time());
  }
};

INSTANTIATE_TEST_SUITE_P(Clocks, TimedBatches,
                         testing::Values(Timing::software, Timing::gpu, Timing::uncalibrated));

TEST_P(TimedBatches, TimeGoesToTheCommandThatTookIt) {
  const Spy<&DeviceFunctions::GetCalibratedTimestampsEXT> calibrations(device());
  sdk::Kernel* spin =
      kernel(shader("layout(push_constant) uniform P { uint n; };",
                    "uint v = y[i]; for (uint k = 0; k < n; ++k) v = v * v + k; y[i] = v;", 64));
  const std::vector<sdk::Slot> slots{zeros(64 * 64)};
  const Values few{1};
  const Values many{40'000};
  const std::vector<sdk::Command> commands{dispatch(spin, slots, few),
                                           dispatch(spin, slots, many, {64, 1, 1}),
                                           dispatch(spin, slots, few)};
  // The driver compiles on first use, and a busy machine can stretch any one run.
  std::array<std::uint64_t, 3> least{UINT64_MAX, UINT64_MAX, UINT64_MAX};
  for (int round = 0; round < 6; ++round) {
    Intervals intervals(3);
    const std::uint64_t start = host_time();
    run(commands, intervals);
    expect_in_order(start, intervals);
    for (std::size_t i = 0; i < 3; ++i) {
      least[i] = std::min(least[i], intervals[i].end_ns - intervals[i].begin_ns);
    }
  }
  EXPECT_GT(least[1], std::max(least[0], least[2]));
  EXPECT_EQ(calibrations.calls() != 0, GetParam() != Timing::uncalibrated);
}

TEST_P(TimedBatches, ThousandsOfCommandsTakeOneQueryEachAndNoBarrierBetweenThem) {
  const Spy<&DeviceFunctions::CmdWriteTimestamp> queries(device());
  const Spy<&DeviceFunctions::CmdPipelineBarrier> barriers(device());
  const Spy<&DeviceFunctions::GetQueryPoolResults> host_reads(device());
  const bool on_host = GetParam() == Timing::gpu;
  run(fills(2));
  EXPECT_EQ(queries.calls(), 0) << "a batch that is not timed takes none";
  Intervals intervals(2000);
  const std::uint64_t start = host_time();
  run(fills(2000), intervals);
  expect_in_order(start, intervals);
  EXPECT_EQ(queries.calls(), 2001);
  EXPECT_EQ(host_reads.calls(), on_host ? 1 : 0);
  EXPECT_EQ(barriers.calls(), on_host ? 0 : 1) << "only copied ticks need one, towards the host";
}

TEST_P(TimedBatches, AWarmQueueMakesNoQueryPoolAndALargerBatchGrowsOne) {
  const Spy<&DeviceFunctions::CreateQueryPool> pools(device());
  for (const std::uint32_t count : {3, 3, 3, 3, 9, 3, 1, 200, 300}) {
    Intervals intervals(count);
    const std::uint64_t start = host_time();
    run(fills(count), intervals);
    expect_in_order(start, intervals);
  }
  EXPECT_EQ(pools.calls(), Queue::depth + 1);
}

TEST_P(TimedBatches, ThoseThatShareASubmissionGetTheirOwnTimesAndACancelledOneNone) {
  Gate gate(device());
  const std::uint64_t start = host_time();
  for (std::size_t i = 0; i < Queue::depth; ++i) submit(fills(1));
  Intervals ran(5);
  Intervals cancelled(2);
  submit(fills(2), std::span(ran).first(2));
  submit(fills(4));
  queue().cancel(submit(fills(2), cancelled));
  const heddle_ticket last = submit(fills(3), std::span(ran).last(3));
  gate.open();
  queue().wait(last, std::nullopt);
  expect_in_order(start, ran);
  EXPECT_LT(ran[1].end_ns, ran[2].begin_ns);
  EXPECT_THAT(cancelled, Each(FieldsAre(0, 0)));
}

TEST_P(TimedBatches, AQueueFamilyWithNoTimestampsOffersNone) {
  adapter.queue_family.timestamp_bits = 0;
  EXPECT_FALSE(device().times_commands());
  Intervals intervals(2);
  run(fills(2), intervals);
  EXPECT_THAT(intervals, Each(FieldsAre(0, 0)));
}

}  // namespace
}  // namespace heddle::vulkan
