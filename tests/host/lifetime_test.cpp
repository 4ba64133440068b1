#include <sys/wait.h>
#include <unistd.h>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using Lifetimes = HostTest;

/// Each child runs the program anew, since this process has threads.
class Exits : public HostTest {
 protected:
  Exits() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(Lifetimes, AnyHandleKeepsTheRuntimeAlive) {
  Kernel kernel = setter(gpu);
  auto buffer = runtime().buffer<std::uint32_t>(1);
  drop_runtime();
  Event event = kernel.launch(groups(1), {buffer, 3});
  kernel = {};
  const auto view = buffer.map_read();
  buffer = {};
  event.wait();
  event = {};
  EXPECT_THAT(std::span(view), ElementsAre(3));
}

TEST_F(Lifetimes, DroppingEveryHandleNeitherBlocksNorCancels) {
  Words memory{0};
  gated_setter(cpu).launch(groups(1), {runtime().borrow(memory), 3});
  drop_runtime();
  EXPECT_GT(probe.objects, 0);
  gate.open = true;
  await([&] { return probe.objects == 0; });
  EXPECT_THAT(memory, ElementsAre(3));
}

TEST_F(Lifetimes, ABuffersMemoryGoesWithItsLastUse) {
  options.set_pool_size(0);
  const Kernel kernel = setter(gpu);
  const int before = probe.objects;
  const Event kept = kernel.launch(groups(1), {runtime().buffer<std::uint32_t>(4), 3});
  kept.wait();
  EXPECT_EQ(probe.objects, before);
}

TEST_F(Lifetimes, InAForkedChildCallsFailAndHandlesCanBeDropped) {
  Kernel kernel = gated_setter(gpu);
  auto buffer = runtime().buffer<std::uint32_t>(1);
  Event event = kernel.launch(groups(1), {buffer, 3});
  await([&] { return gate.arrivals == 1; });
  const pid_t child = fork();
  if (child == 0) {
    const auto refused = [](const auto& call) {
      expect_error(ErrorCode::invalid_argument, {"fork"}, call);
    };
    EXPECT_FALSE(kernel.valid());
    refused([&] { kernel.launch(groups(1), {buffer, 1}); });
    refused([&] { static_cast<void>(buffer.read()); });
    refused([&] { event.wait(); });
    refused([&] { event.cancel(); });
    refused([&] { runtime().wait_idle(); });
    refused([&] { static_cast<void>(runtime().devices()); });
    const int objects = probe.objects;
    kernel = {};
    buffer = {};
    event = {};
    drop_runtime();
    EXPECT_EQ(probe.objects, objects);
    EXPECT_THAT(runtime().buffer(Words{1}).read(), ElementsAre(1));
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  gate.open = true;
  EXPECT_THAT(buffer.read(), ElementsAre(3));
}

TEST_F(Exits, WorkThatNobodyCanSeeIsStoppedBeforeStaticDestructorsRun) {
  static std::atomic<bool> running = false;
  const auto leave = [&] {
    std::atexit([] { _exit(running ? 1 : 7); });
    setter(cpu, [](const mock::Run& run) {
      running = true;
      await([&] { return run.cancelled.load(); });
      running = false;
    }).launch(groups(1), {runtime().buffer<std::uint32_t>(1), 1});
    await([] { return running.load(); });
    drop_runtime();
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(7), "");
}

TEST_F(Exits, WorkEndsBeforeEvenTheDestructorsThatItRegistered) {
  static std::atomic<bool> begun = false, ended = false;
  const auto leave = [&] {
    setter(cpu, [](const mock::Run&) {
      std::atexit([] { _exit(ended ? 7 : 1); });
      begun = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      ended = true;
    }).launch(groups(1), {runtime().buffer<std::uint32_t>(1), 1});
    await([] { return begun.load(); });
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(7), "");
}

TEST_F(Exits, AStaticRuntimeLeavesAloneADriverWhoseDestructorsHaveRun) {
  static const mock::Probe* watched = &probe;
  const auto leave = [&] {
    std::atexit([] { _exit(watched->objects == 1 ? 7 : 1); });
    static const Runtime lasting(options);
    static_cast<void>(lasting.devices());
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(7), "");
}

TEST_F(Exits, AKernelThatNeverEndsDoesNotKeepTheProcessAlive) {
  const auto leave = [&] {
    setter(gpu, [](const mock::Run&) {
      pause();
    }).launch(groups(1), {runtime().buffer<std::uint32_t>(1), 1});
    std::exit(7);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace heddle::test
