// Timestamps and indirect dispatch.
#include <ctime>
#include <set>

#include <gmock/gmock.h>

#include "rig.hpp"
#include "runtime/buffer.hpp"

namespace heddle::cpu {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::FieldsAre;

std::uint64_t read_monotonic_clock() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

TEST(Timestamps, AnIntervalHoldsEveryGroupOfItsCommandAndNoWaitBeforeIt) {
  Rig rig(3);
  std::array<std::uint64_t, 8> seen{};
  Kernel* stamp = rig.kernel([&](const Group& group) {
    std::this_thread::sleep_for(200us);
    seen.at(group.id[0]) = read_monotonic_clock();
  });
  sdk::Dispatch second_half = dispatch(stamp, {4, 1, 1});
  second_half.first_group = {4, 0, 0};
  const std::vector<sdk::Command> commands{dispatch(stamp, {4, 1, 1}), second_half};
  std::atomic<bool> started = false;
  const heddle_ticket blocker = rig.submit({dispatch(rig.endless(started))});
  std::array<heddle_interval, 2> intervals{};
  const heddle_ticket ticket = rig.queue.submit(commands, rig.recorder(intervals));
  await([&] { return started.load(); });
  const std::uint64_t released = read_monotonic_clock();
  rig.queue.cancel(blocker);
  rig.queue.wait(ticket, std::nullopt);

  EXPECT_GE(intervals[0].begin_ns, released);
  EXPECT_LE(intervals[0].end_ns, intervals[1].begin_ns);
  EXPECT_LE(intervals[1].end_ns, read_monotonic_clock());
  for (std::size_t group = 0; group < seen.size(); ++group) {
    EXPECT_GE(seen[group], intervals[group / 4].begin_ns);
    EXPECT_LE(seen[group], intervals[group / 4].end_ns);
  }
}

TEST(Timestamps, AStoppedCommandHasItsTimeAndOneThatNeverRanHasNone) {
  Rig rig(1);
  std::atomic<bool> started = false;
  const std::vector<sdk::Command> commands(2, dispatch(rig.endless(started)));
  std::array<heddle_interval, 2> intervals{};
  const heddle_ticket ticket = rig.queue.submit(commands, rig.recorder(intervals));
  await([&] { return started.load(); });
  const std::uint64_t stopped = read_monotonic_clock();
  rig.queue.cancel(ticket);
  rig.queue.wait(ticket, std::nullopt);
  EXPECT_THAT(intervals,
              ElementsAre(FieldsAre(testing::Le(stopped), testing::Ge(stopped)), FieldsAre(0, 0)));
}

class IndirectDispatch : public testing::Test {
 protected:
  sdk::Dispatch indirect(Kernel* kernel) {
    return {.kernel = kernel, .indirect = sdk::IndirectCounts{&buffer, 4, used}};
  }

  std::array<std::uint32_t, 4> words{};
  Buffer buffer{std::as_writable_bytes(std::span(words))};
  sdk::Dim3 used{};
  Rig rig{2};
};

TEST_F(IndirectDispatch, RunsTheGridThatAnEarlierCommandWroteThoughTheKernelOverwritesIt) {
  std::mutex mutex;
  std::multiset<sdk::Dim3> ran;
  Kernel* write = rig.kernel([&](const Group&) { words = {9, 2, 1, 2}; });
  Kernel* kernel = rig.kernel([&](const Group& group) {
    EXPECT_THAT(group.arguments.grid, ElementsAre(2, 1, 2));
    const std::lock_guard lock(mutex);
    words.fill(7);
    ran.insert(group.id);
  });
  EXPECT_THAT(rig.run({dispatch(write), indirect(kernel)}), Each(HEDDLE_STATUS_OK));
  EXPECT_EQ(ran, (std::multiset<sdk::Dim3>{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, {1, 0, 1}}));
  EXPECT_THAT(used, ElementsAre(2, 1, 2));
}

TEST_F(IndirectDispatch, ACountOfZeroRunsNothingAndSucceeds) {
  Kernel* kernel = rig.kernel([](const Group&) { ADD_FAILURE(); });
  for (std::size_t axis = 0; axis < 3; ++axis) {
    words.fill(0xFFFFFFFF);
    words[1 + axis] = 0;
    EXPECT_THAT(rig.run({indirect(kernel)}), ElementsAre(HEDDLE_STATUS_OK));
    EXPECT_THAT(used, ElementsAre(words[1], words[2], words[3]));
  }
}

}  // namespace
}  // namespace heddle::cpu
