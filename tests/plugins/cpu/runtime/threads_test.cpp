#include <cfenv>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>
#include <utility>

#include <gmock/gmock.h>

#include "rig.hpp"

// The sanitizers bring their own allocation functions.
#if !defined(HEDDLE_SANITIZED)
namespace {
std::atomic<std::uint64_t> allocations = 0;
}

// Every form of `new` that the runtime uses, and its own blocks, come down to these two.
extern "C" void* __libc_malloc(std::size_t size);
extern "C" void* __libc_memalign(std::size_t alignment, std::size_t size);

extern "C" [[gnu::visibility("default")]] void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}

extern "C" [[gnu::visibility("default")]] void* aligned_alloc(std::size_t alignment,
                                                              std::size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}
#endif

namespace heddle::cpu {
namespace {

using namespace std::chrono_literals;

/// The kernel's record of each worker: its state, and how often it has left the processor.
std::string worker_states() {
  std::string states;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream status(task.path() / "status");
    std::string line;
    if (!std::getline(status, line) || !line.ends_with("heddle-cpu")) continue;
    while (std::getline(status, line)) {
      if (line.starts_with("State") || line.find("ctxt_switches") != line.npos) states += line;
    }
  }
  return states;
}

TEST(Threads, AllJoinALargeLaunchEachWithItsOwnScratch) {
  constexpr std::uint32_t threads = 5;
  constexpr std::size_t size = 200'000;
  Rig rig(threads);
  std::atomic<std::uint32_t> arrived = 0;
  Kernel* kernel = rig.kernel(
      [&](const Group& group) {
        EXPECT_EQ(reinterpret_cast<std::uintptr_t>(group.scratch) % scratch_alignment, 0);
        std::memset(group.scratch, static_cast<int>(group.id[0]), size);
        ++arrived;
        await([&] { return arrived == threads; });
        EXPECT_EQ(std::count(group.scratch, group.scratch + size, std::byte(group.id[0])), size);
      },
      {.scratch_size = size});
  rig.run({dispatch(kernel, {threads, 1, 1})});
  EXPECT_EQ(arrived, threads);
}

TEST(Threads, AWaitingCallerCountsTowardsTheLimit) {
  for (const int threads : {1, 3}) {
    Rig rig(threads);
    std::atomic<int> running = 0;
    Kernel* kernel = rig.kernel([&](const Group&) {
      EXPECT_LE(++running, threads);
      std::this_thread::sleep_for(100us);
      --running;
    });
    for (int i = 0; i < 10; ++i) rig.run({dispatch(kernel, {30, 1, 1})});
  }
}

TEST(Threads, ATinyLaunchStaysOnOneThread) {
  Rig rig(4);
  std::mutex mutex;
  std::set<std::thread::id> used;
  Kernel* kernel = rig.kernel(
      [&](const Group&) {
        std::this_thread::sleep_for(100us);
        const std::lock_guard lock(mutex);
        used.insert(std::this_thread::get_id());
      },
      {.group_cost = 100});
  rig.run({dispatch(kernel, {64, 1, 1})});
  EXPECT_EQ(used.size(), 1);
}

TEST(Threads, ALongLaunchLetsAnotherQueueThrough) {
  Rig rig(2);
  std::mutex mutex;
  std::set<std::thread::id> used;
  Kernel* slow = rig.kernel([&](const Group&) {
    const std::lock_guard lock(mutex);
    used.insert(std::this_thread::get_id());
  });
  const std::vector<sdk::Command> quick = {dispatch(rig.kernel([](const Group&) {}))};
  const heddle_ticket ticket = rig.submit({dispatch(slow, {1U << 31, 1U << 31, 1})});
  await([&] {
    const std::lock_guard lock(mutex);
    return used.size() == 2;
  });
  Queue other(rig.pool);
  EXPECT_TRUE(other.wait(other.submit(quick, rig.recorder()), 1h));
  rig.queue.cancel(ticket);
  rig.queue.wait(ticket, std::nullopt);
}

TEST(Threads, EndlessKernelsOnEveryThreadDoNotKeepOtherQueuesFromRunningOrStopping) {
  for (const std::uint32_t threads : {1, 3}) {
    Rig rig(threads);
    std::atomic<std::uint32_t> stuck = 0;
    Kernel* endless = rig.kernel([&](const Group& group) {
      ++stuck;
      await([&] { return *group.arguments.stop != 0; });
    });
    const std::vector<sdk::Command> one = {dispatch(endless)};
    const std::vector<sdk::Command> quick = {dispatch(rig.kernel([](const Group&) {}))};
    rig.submit({dispatch(endless, {threads, 1, 1})});
    await([&] { return stuck == threads; });
    Queue second(rig.pool);
    Queue third(rig.pool);
    second.submit(one, rig.recorder());
    third.cancel(third.submit(one, rig.recorder()));
    // A wait with a timeout never lends its own thread.
    EXPECT_TRUE(third.wait(third.submit(quick, rig.recorder()), 1min));
    EXPECT_THAT(rig.completions(), testing::ElementsAre(Statuses{HEDDLE_STATUS_CANCELLED},
                                                        Statuses{HEDDLE_STATUS_OK}));
    second.cancel(1);
    EXPECT_TRUE(second.wait(1, 1min));
    rig.queue.cancel(1);
  }
}

TEST(Threads, AnIdlePoolFallsAsleepAndStaysSo) {
  Rig rig(3);
  Kernel* kernel = rig.kernel([](const Group&) {});
  rig.run({dispatch(kernel, {1000, 1, 1})});
  std::string before;
  std::string after;
  for (int i = 0;
       i < 200 && (after.empty() || before != after || after.find("running") != after.npos); ++i) {
    std::this_thread::sleep_for(50ms);
    before = std::exchange(after, worker_states());
  }
  EXPECT_EQ(before, after);
  EXPECT_THAT(after, testing::HasSubstr("sleeping"));
  EXPECT_THAT(after, testing::Not(testing::HasSubstr("running")));
  EXPECT_TRUE(rig.queue.wait(rig.submit({dispatch(kernel)}), 1h));
}

TEST(Threads, KernelsGetTheDefaultFloatStateAndTheCallerKeepsItsOwn) {
  // Set first, so that the workers inherit it too.
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO);
  Rig rig(2);
  const auto add_a_little = [] {
    const volatile float one = 1;
    return one + 0x1p-30F;
  };
  Kernel* kernel = rig.kernel([&](const Group&) {
    const volatile float zero = 0;
    EXPECT_EQ(add_a_little(), 1);
    EXPECT_GT(1 / zero, 0);
  });
  std::feclearexcept(FE_ALL_EXCEPT);
  for (int i = 0; i < 100; ++i) rig.run({dispatch(kernel, {16, 1, 1})});
  EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  EXPECT_GT(add_a_little(), 1);
  std::fesetenv(FE_DFL_ENV);
}

TEST(Threads, ACallerThatFlushesDenormalsDoesNotPassThatOn) {
  std::fenv_t flushing;
  std::fegetenv(&flushing);
#if defined(__x86_64__)
  flushing.__mxcsr |= 0x8040;
#else
  flushing.__fpcr |= 1 << 24;
#endif
  std::fesetenv(&flushing);
  const auto least_is_kept = [] {
    const volatile float least = 0x1p-149F;
    return least * 0x1p30F != 0;
  };
  Rig rig(2);
  Kernel* kernel = rig.kernel([&](const Group&) { EXPECT_TRUE(least_is_kept()); });
  for (int i = 0; i < 100; ++i) rig.run({dispatch(kernel, {16, 1, 1})});
  EXPECT_FALSE(least_is_kept());
  std::fesetenv(FE_DFL_ENV);
}

#if !defined(HEDDLE_SANITIZED)
TEST(Threads, AWarmLaunchAllocatesNothing) {
  Rig rig(2);
  std::atomic<int> arrived = 0;
  const std::array<std::byte, 40> scalars{};
  const std::array<sdk::Slot, 2> slots{};
  sdk::Dispatch launch =
      dispatch(rig.kernel([&](const Group&) { ++arrived; }, {.slot_count = 2}), {100, 1, 1});
  launch.slots = slots;
  launch.scalars = scalars;
  const sdk::Command command = launch;
  heddle_interval interval{};
  const sdk::Completion ignore(
      {nullptr, [](void*, const heddle_status*, std::uint64_t, heddle_string) {}}, {&interval, 1});

  const std::uint64_t cold = allocations;
  rig.queue.wait(rig.queue.submit({&command, 1}, ignore), std::nullopt);
  const std::uint64_t warm = allocations;
  for (int i = 0; i < 1000; ++i) {
    rig.queue.wait(rig.queue.submit({&command, 1}, ignore),
                   i % 2 == 0 ? std::nullopt : std::optional(1h));
  }
  EXPECT_EQ(allocations, warm);
  EXPECT_GT(warm, cold);
  EXPECT_EQ(arrived, 100'100);
}
#endif

}  // namespace
}  // namespace heddle::cpu
