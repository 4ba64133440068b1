#include <cstring>
#include <numeric>

#include <gmock/gmock.h>

#include "rig.hpp"
#include "runtime/buffer.hpp"

namespace heddle::cpu {
namespace {

using namespace std::chrono_literals;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr heddle_status ok = HEDDLE_STATUS_OK;
constexpr heddle_status cancelled = HEDDLE_STATUS_CANCELLED;

/// The parameter is the number of threads.
class QueueTest : public testing::TestWithParam<std::uint32_t> {
 protected:
  Rig rig{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Threads, QueueTest, testing::Values(1, 2, 5));

TEST_P(QueueTest, RunsEachGroupOfAPartOnce) {
  for (const std::uint64_t cost : {0, 1, 700, 100'000'000}) {
    constexpr sdk::Dim3 count = {37, 5, 11};
    constexpr sdk::Dim3 first = {0xFFFFFFFF - 37, 3, 9};
    std::vector<std::atomic<int>> runs(std::size_t{37} * 5 * 11);
    Kernel* kernel = rig.kernel(
        [&](const Group& group) {
          EXPECT_THAT(group.arguments.grid, ElementsAre(0xFFFFFFFF, 8, 20));
          ++runs.at(group.id[0] - first[0] +
                    std::size_t{37} * (group.id[1] - first[1] + 5 * (group.id[2] - first[2])));
        },
        {.group_cost = cost});
    EXPECT_THAT(rig.run({sdk::Dispatch{.kernel = kernel,
                                       .first_group = first,
                                       .group_count = count,
                                       .grid = {0xFFFFFFFF, 8, 20}}}),
                ElementsAre(ok));
    EXPECT_EQ(std::count(runs.begin(), runs.end(), 1), std::ssize(runs)) << "cost " << cost;
  }
}

TEST_P(QueueTest, AGroupMayWaitForTheOneBefore) {
  std::atomic<std::uint32_t> next = 0;
  Kernel* kernel = rig.kernel([&](const Group& group) {
    await([&] { return next == group.id[0] + 50 * group.id[1]; });
    ++next;
  });
  rig.run({dispatch(kernel, {50, 40, 1})});
  EXPECT_EQ(next, 2000);
}

TEST_P(QueueTest, RunsBatchesInOrderWithNoFurtherCall) {
  std::vector<std::uint32_t> order;
  Kernel* kernel = rig.kernel([&](const Group& group) {
    std::memcpy(&order.emplace_back(), group.arguments.push_constants.data, 4);
  });
  std::vector<std::uint32_t> expected(10'000);
  std::iota(expected.begin(), expected.end(), 0);
  // `value` changes straight after each call, so the queue must have copied it.
  for (std::uint32_t value = 0; value < expected.size(); ++value) {
    sdk::Dispatch command = dispatch(kernel);
    command.scalars = std::as_bytes(std::span(&value, 1));
    ASSERT_EQ(rig.submit({command}), value + 1);
  }
  await([&] { return rig.queue.wait(expected.size(), 0ns); });
  EXPECT_EQ(order, expected);
  EXPECT_EQ(rig.completions(), std::vector(expected.size(), Statuses{ok}));
}

TEST_P(QueueTest, BindsRangesEmptySlotsAndBlocksGivenByValue) {
  Buffer buffer(100);
  std::vector<std::string> seen;
  Kernel* kernel = rig.kernel(
      [&](const Group& group) {
        const BindingRange* bindings = group.arguments.bindings;
        for (const BindingRange& range :
             {group.arguments.push_constants, bindings[0], bindings[1], bindings[2]}) {
          seen.emplace_back(reinterpret_cast<char*>(range.data),
                            reinterpret_cast<char*>(range.data + range.size));
        }
      },
      {.slot_count = 3});
  std::memcpy(buffer.host_pointer(), "0123456789", 10);
  const auto command = [&](std::span<const sdk::Slot> slots, std::string_view scalars) {
    sdk::Dispatch result = dispatch(kernel);
    result.slots = slots;
    result.scalars = std::as_bytes(std::span(scalars));
    return result;
  };
  const std::vector<sdk::Slot> first = {{&buffer, 3, 4}, {}, {nullptr, 16, 5}};
  const std::vector<sdk::Slot> second = {{}, {&buffer, 1, 1}, {}};
  rig.run({command(first, "sixteen of bytesblock"), command(second, "abc")});
  EXPECT_THAT(seen, ElementsAre("sixteen of bytes", "3456", "", "block", "abc", "", "1", ""));
}

TEST_P(QueueTest, RefusesADispatchWithTooFewSlotsAndStaysUsable) {
  Kernel* needy = rig.kernel([](const Group&) { ADD_FAILURE(); }, {.slot_count = 2});
  EXPECT_THAT(error_of([&] { rig.submit({dispatch(needy)}); }).what(),
              HasSubstr("has 0 slots, and its kernel takes 2"));
  rig.run({dispatch(rig.kernel([](const Group&) {}))});
  EXPECT_THAT(rig.completions(), ElementsAre(Statuses{ok}));
}

TEST_P(QueueTest, CopiesAndFillsExactlyTheirRanges) {
  for (const std::size_t size : {4, 60, 4096, 3'000'004, 9'000'004}) {
    for (const std::uint32_t pattern : {0x07070707, 0x01020304}) {
      sdk::Bytes source(size + 16);
      sdk::Bytes target(size + 16);
      Buffer from(source);
      Buffer to(target);
      rig.run({sdk::Fill{&from, 4, size, pattern}, sdk::Copy{&from, 5, &to, 2, size - 1}});

      sdk::Bytes filled(size + 16);
      for (std::size_t i = 0; i < size; i += 4) std::memcpy(filled.data() + 4 + i, &pattern, 4);
      sdk::Bytes copied(size + 16);
      std::memcpy(copied.data() + 2, filled.data() + 5, size - 1);
      EXPECT_TRUE(source == filled) << size;
      EXPECT_TRUE(target == copied) << size;
    }
  }
}

TEST_P(QueueTest, CancellingStopsOneBatchAndNoOther) {
  std::atomic<bool> started = false;
  std::atomic<int> runs = 0;
  const sdk::Dispatch count = dispatch(rig.kernel([&](const Group&) { ++runs; }));
  const heddle_ticket running =
      rig.submit({count, dispatch(rig.endless(started), {1000, 1000, 1}), count});
  const heddle_ticket waiting = rig.submit({count});
  const heddle_ticket last = rig.submit({count});
  await([&] { return started.load(); });
  EXPECT_FALSE(rig.queue.wait(running, 1ms));
  rig.queue.cancel(waiting);
  rig.queue.cancel(running);
  EXPECT_TRUE(rig.queue.wait(last, 1h));
  rig.queue.cancel(last);
  rig.run({count});

  EXPECT_EQ(runs, 3);
  EXPECT_THAT(rig.completions(), ElementsAre(Statuses{ok, cancelled, cancelled},
                                             Statuses{cancelled}, Statuses{ok}, Statuses{ok}));
}

TEST_P(QueueTest, CancellingEndsTheLargestGridOfAKernelThatNeverPolls) {
  std::atomic<bool> started = false;
  Kernel* kernel = rig.kernel([&](const Group&) { started = true; }, {.group_cost = 10});
  const heddle_ticket ticket = rig.submit({dispatch(kernel, {1U << 31, 1U << 31, 4})});
  const std::jthread canceller([&] {
    await([&] { return started.load(); });
    rig.queue.cancel(ticket);
  });
  rig.queue.wait(ticket, std::nullopt);
  EXPECT_THAT(rig.completions(), ElementsAre(Statuses{cancelled}));
}

TEST_P(QueueTest, WaitingForOneBatchDoesNotRunIntoTheNext) {
  std::atomic<bool> started = false;
  const sdk::Dispatch endless = dispatch(rig.endless(started));
  const heddle_ticket first = rig.submit({dispatch(rig.kernel([](const Group&) {}))});
  const heddle_ticket second = rig.submit({endless});
  EXPECT_TRUE(rig.queue.wait(first, std::nullopt));
  await([&] { return started.load(); });
  rig.queue.cancel(second);
  EXPECT_TRUE(rig.queue.wait(second, std::nullopt));
}

TEST_P(QueueTest, ACompletionMaySubmit) {
  struct Chain {
    Queue& queue;
    sdk::Command command;
    int left;

    void extend() {
      if (left-- == 0) return;
      queue.submit(
          {&command, 1},
          sdk::Completion({this, [](void* chain, const heddle_status*, std::uint64_t,
                                    heddle_string) { static_cast<Chain*>(chain)->extend(); }}));
    }
  };
  std::atomic<int> runs = 0;
  Chain chain{rig.queue, dispatch(rig.kernel([&](const Group&) { ++runs; })), 100};
  chain.extend();
  for (heddle_ticket ticket = 1; ticket <= 100; ++ticket) rig.queue.wait(ticket, std::nullopt);
  EXPECT_EQ(runs, 100);
}

TEST_P(QueueTest, ScratchThatCannotBeHadFailsTheCommandOnly) {
  const sdk::Dispatch small = dispatch(rig.kernel([](const Group&) {}));
  const sdk::Dispatch greedy = dispatch(
      rig.kernel([](const Group&) { ADD_FAILURE(); }, {.scratch_size = std::uint64_t{1} << 59}));
  EXPECT_THAT(rig.run({small, greedy, small}),
              ElementsAre(ok, HEDDLE_STATUS_OUT_OF_MEMORY, cancelled));
  EXPECT_THAT(rig.run({small}), ElementsAre(ok));
}

TEST_P(QueueTest, RefusesToWaitForATicketThatWasNeverIssued) {
  EXPECT_EQ(error_of([&] { rig.queue.wait(1, std::nullopt); }).status(),
            HEDDLE_STATUS_INVALID_ARGUMENT);
}

TEST_P(QueueTest, ManyThreadsShareThePoolThroughShortLivedQueues) {
  constexpr int rounds = 300;
  constexpr std::uint32_t groups = 23;
  Kernel* increment = rig.kernel(
      [](const Group& group) {
        ++reinterpret_cast<int*>(group.arguments.bindings[0].data)[group.id[0]];
      },
      {.slot_count = 1});
  const sdk::Completion ignore(
      {nullptr, [](void*, const heddle_status*, std::uint64_t, heddle_string) {}});
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 6; ++thread) {
    threads.emplace_back([&] {
      std::vector<int> counts(groups);
      Buffer buffer(std::as_writable_bytes(std::span(counts)));
      const sdk::Slot slot{&buffer, 0, groups * sizeof(int)};
      sdk::Command command = dispatch(increment, {groups, 1, 1});
      std::get<sdk::Dispatch>(command).slots = {&slot, 1};
      for (int round = 0; round < rounds; ++round) {
        Queue queue(rig.pool);
        queue.submit({&command, 1}, ignore);
        const heddle_ticket ticket = queue.submit({&command, 1}, ignore);
        if (round % 3 == 0) queue.wait(ticket, std::nullopt);
        if (round % 3 == 1) queue.wait(ticket, 1h);
      }
      EXPECT_THAT(counts, Each(2 * rounds));
    });
  }
}

}  // namespace
}  // namespace heddle::cpu
