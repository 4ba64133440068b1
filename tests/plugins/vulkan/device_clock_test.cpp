#include "queue/device_clock.hpp"

#include <gmock/gmock.h>

namespace heddle::vulkan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The host times, or none if the ticks were refused.
std::vector<std::uint64_t> placed(DeviceClock& clock, std::vector<std::uint64_t> ticks,
                                  std::uint64_t submitted_ns, std::uint64_t seen_ns) {
  if (!clock.place(ticks, submitted_ns, seen_ns)) ticks.clear();
  return ticks;
}

TEST(DeviceClocks, ACalibrationPlacesTicksBeforeAndAfterIt) {
  DeviceClock clock(64, 2.5);
  clock.calibrate({.ticks = 1000, .host_ns = 50'000});
  EXPECT_THAT(placed(clock, {600, 640, 800}, 40'000, 50'000), ElementsAre(49'000, 49'100, 49'500));
  EXPECT_THAT(placed(clock, {3000, 3002}, 51'000, 60'000), ElementsAre(55'000, 55'005));
}

TEST(DeviceClocks, LargeReadingsLoseNoNanosecond) {
  constexpr std::uint64_t ticks = (std::uint64_t{1} << 62) + 1;
  constexpr std::uint64_t ns = (std::uint64_t{1} << 60) + 1;
  DeviceClock clock(64, 1);
  clock.calibrate({ticks, ns});
  EXPECT_THAT(placed(clock, {ticks + 7, ticks + 8}, ns, ns + 99), ElementsAre(ns + 7, ns + 8));
}

TEST(DeviceClocks, ACounterMayWrapInsideASubmission) {
  constexpr std::uint64_t top = std::uint64_t{1} << 36;
  DeviceClock clock(36, 10);
  clock.calibrate({.ticks = 5 * top + 50, .host_ns = 9000});
  EXPECT_THAT(placed(clock, {top - 20, top - 1, 30}, 1000, 9000), ElementsAre(8300, 8490, 8800));
}

TEST(DeviceClocks, WithNoCalibrationTheOffsetIsLearntFromSubmitsAndCompletions) {
  DeviceClock clock(64, 1);
  EXPECT_THAT(placed(clock, {500, 600}, 1000, 2000), ElementsAre(1000, 1100));
  EXPECT_THAT(placed(clock, {2300, 2400}, 3000, 4000), ElementsAre(3000, 3100));
  EXPECT_THAT(placed(clock, {4500, 4600}, 5000, 6000), ElementsAre(5200, 5300));
  EXPECT_THAT(placed(clock, {7400, 7500}, 7000, 8000), ElementsAre(7900, 8000));
}

TEST(DeviceClocks, TimesNeverFall) {
  DeviceClock clock(64, 1);
  EXPECT_THAT(placed(clock, {100, 300, 290}, 1000, 2000), ElementsAre(1000, 1200, 1200));
  clock.calibrate({.ticks = 300, .host_ns = 1150});
  EXPECT_THAT(placed(clock, {310, 320}, 1010, 2000), ElementsAre(1200, 1210));
}

TEST(DeviceClocks, ACounterThatWasResetGivesNoTimes) {
  DeviceClock clock(64, 1);
  EXPECT_THAT(placed(clock, {90'000, 4}, 1000, 2000), IsEmpty());
  EXPECT_THAT(placed(clock, {10, 30}, 3000, 4000), ElementsAre(3000, 3020));
}

}  // namespace
}  // namespace heddle::vulkan
