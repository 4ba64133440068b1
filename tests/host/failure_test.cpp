#include <set>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using Failures = HostTest;

TEST_F(Failures, AFailedLaunchPoisonsItsOutputUntilThatIsWrittenAgain) {
  gate.open = true;
  for (const char* device : {cpu, gpu}) {
    const auto buffer = zeros(32);
    const Event event = failing_setter(device).launch(groups(1), {buffer.slice(16), 1});
    const std::vector<std::string> parts{"kernel 'sample'", device, "planted fault"};
    expect_error(ErrorCode::kernel_failed, parts, [&] { event.wait(); });
    expect_error(ErrorCode::kernel_failed, parts, [&] { static_cast<void>(buffer.read()); });
    expect_error(ErrorCode::kernel_failed, parts, [&] { static_cast<void>(buffer.map()); });
    EXPECT_THAT(buffer.slice(0, 16).read(), Each(0));
    buffer.slice(16, 8).fill(3);
    EXPECT_THAT(buffer.slice(16, 8).read(), Each(3));
    expect_error(ErrorCode::kernel_failed, parts, [&] { buffer.sync(); });
    setter(second_gpu).launch(groups(1), {buffer.slice(24), 3});
    EXPECT_THAT(buffer.slice(16).read(), Each(3));
  }
}

TEST_F(Failures, FailureFollowsDataAndNotMereOrder) {
  const auto first = zeros();
  const auto second = zeros();
  const auto third = zeros();
  failing_setter(cpu).launch(groups(1), {first, 1});
  const Event reader = mixer(gpu).launch(groups(1), {first, second, 0});
  const Event next = mixer(cpu).launch(groups(1), {second, third, 0});
  const Event overwriter = setter(cpu).launch(groups(1), {first, 8});
  gate.open = true;
  expect_error(ErrorCode::kernel_failed, {gpu, "planted fault"}, [&] { reader.wait(); });
  expect_error(ErrorCode::kernel_failed, {"planted fault"}, [&] { next.wait(); });
  overwriter.wait();
  EXPECT_THAT(first.read(), ElementsAre(8));
}

TEST_F(Failures, WaitIdleReportsOnceWhatNobodyWasTold) {
  gate.open = true;
  const Kernel failing = failing_setter(cpu);
  failing.launch(groups(1), {zeros(), 1});
  expect_error(ErrorCode::kernel_failed, {"planted fault"}, [&] { runtime().wait_idle(); });
  EXPECT_NO_THROW(runtime().wait_idle());

  Event kept = failing.launch(groups(1), {zeros(), 1});
  EXPECT_NO_THROW(runtime().wait_idle());
  EXPECT_TRUE(kept.error());
  kept = {};
  EXPECT_NO_THROW(runtime().wait_idle());
}

TEST_F(Failures, IndependentWorkInAFailedBatchStillRuns) {
  const Kernel good = setter(gpu);
  const Kernel bad = failing_setter(gpu);
  const std::array buffers{zeros(), zeros(), zeros()};
  for (const auto& buffer : buffers) good.launch(groups(1), {buffer, 0}).wait();
  // Two batches fill the queue, so the last two launches share the third.
  gated_setter(gpu).launch(groups(1), {buffers[0], 1});
  good.launch(groups(1), {buffers[0], 1});
  const Event failed = bad.launch(groups(1), {buffers[1], 1});
  const Event innocent = good.launch(groups(1), {buffers[2], 7});
  gate.open = true;
  innocent.wait();
  EXPECT_TRUE(failed.error());
  EXPECT_THAT(buffers[2].read(), ElementsAre(7));
}

TEST_F(Failures, CancellingStopsARunningKernelAndWhatReadsItsOutputAndNothingElse) {
  const auto output = zeros();
  const auto other = zeros();
  const Event endless = gated_setter(cpu).launch(groups(1), {output, 1});
  const Event reader = mixer(cpu).launch(groups(1), {output, zeros(), 0});
  setter(cpu).launch(groups(1), {other, 2});
  await([&] { return gate.arrivals == 1; });
  endless.cancel();
  expect_error(ErrorCode::cancelled, {"kernel 'sample'"}, [&] { endless.wait(); });
  expect_error(ErrorCode::cancelled, {}, [&] { reader.wait(); });
  expect_error(ErrorCode::cancelled, {}, [&] { static_cast<void>(output.read()); });
  EXPECT_THAT(other.read(), ElementsAre(2));
}

TEST_F(Failures, CancelledWorkThatNoDeviceHasNeverStarts) {
  const auto buffer = zeros();
  bool ran = false;
  gated_setter(cpu).launch(groups(1), {buffer, 1});
  const Event waiting =
      setter(gpu, [&](const mock::Run&) { ran = true; }).launch(groups(1), {buffer, 2});
  waiting.cancel();
  // It must not overtake the first launch, though the one between them has gone.
  buffer.fill(3);
  gate.open = true;
  expect_error(ErrorCode::cancelled, {}, [&] { waiting.wait(); });
  EXPECT_THAT(buffer.read(), ElementsAre(3));
  EXPECT_FALSE(ran);
}

TEST_F(Failures, ACancelledReadLeavesItsTargetAlone) {
  const auto buffer = zeros(3 << 20);
  Words target(buffer.size(), 9);
  gated_setter(cpu).launch(groups(1), {buffer, 1});
  const Event read = buffer.read_async(target);
  read.cancel();
  gate.open = true;
  expect_error(ErrorCode::cancelled, {}, [&] { read.wait(); });
  EXPECT_EQ(std::ranges::count(target, 9U), std::ssize(target));
}

TEST_F(Failures, CancellingFinishedWorkChangesNothing) {
  const auto buffer = zeros();
  const Event event = setter(cpu).launch(groups(1), {buffer, 1});
  event.wait();
  event.cancel();
  EXPECT_FALSE(event.error());
  EXPECT_THAT(buffer.read(), ElementsAre(1));
}

TEST_F(Failures, ALostDeviceLeavesTheOthersAndTheirDataUsable) {
  gate.open = true;
  const auto input = runtime().buffer(Words{1});
  const auto stranded = zeros();
  const Kernel kernel = mixer(gpu);
  kernel.launch(groups(1), {input, stranded, 0}).wait();
  const Event fatal =
      failing_setter(gpu, HEDDLE_STATUS_DEVICE_LOST).launch(groups(1), {zeros(), 1});
  expect_error(ErrorCode::device_lost, {gpu}, [&] { fatal.wait(); });
  EXPECT_FALSE(kernel.valid());
  expect_error(ErrorCode::device_lost, {gpu},
               [&] { kernel.launch(groups(1), {input, stranded, 0}); });
  expect_error(ErrorCode::device_lost, {gpu}, [&] { static_cast<void>(stranded.read()); });
  stranded.write(Words{2});
  mixer(second_gpu).launch(groups(1), {input, stranded, 0});
  EXPECT_THAT(stranded.read(), ElementsAre(7));
}

TEST_F(Failures, AKernelMayOverwriteWhatOnlyALostDeviceHeld) {
  gate.open = true;
  const auto stranded = zeros(2);
  setter(gpu).launch(groups(1), {stranded, 1}).wait();
  EXPECT_THROW(
      failing_setter(gpu, HEDDLE_STATUS_DEVICE_LOST).launch(groups(1), {zeros(), 1}).wait(), Error);
  setter(second_gpu).launch(groups(1), {stranded.slice(0, 1), 2});
  EXPECT_THAT(stranded.slice(0, 1).read(), ElementsAre(2));
  const Event reader = mixer(cpu).launch(groups(1), {stranded.slice(1), zeros(), 0});
  expect_error(ErrorCode::device_lost, {gpu}, [&] { reader.wait(); });
  expect_error(ErrorCode::device_lost, {gpu}, [&] { static_cast<void>(stranded.read()); });
}

TEST_F(Failures, CancellingWhileASubmitFailsLosesNoOtherWork) {
  const Kernel kernel = setter(gpu);
  const Kernel reader = mixer(gpu);
  const std::array buffers{zeros(), zeros(), zeros(), zeros()};
  for (const auto& buffer : buffers) kernel.launch(groups(1), {buffer, 0}).wait();
  Event cancelled;
  std::atomic<bool> armed = false;
  probe.before = [&](std::string_view call) {
    if (call != "submit" || !armed.exchange(false)) return;
    reader.launch(groups(1), {buffers[1], buffers[3], 0});
    cancelled.cancel();
    throw sdk::Error(HEDDLE_STATUS_INTERNAL, "busy");
  };
  // Two batches fill the queue, so the next two launches share the one that is refused.
  gated_setter(gpu).launch(groups(1), {buffers[0], 1});
  kernel.launch(groups(1), {buffers[0], 1});
  cancelled = kernel.launch(groups(1), {buffers[1], 1});
  const Event independent = kernel.launch(groups(1), {buffers[2], 7});
  armed = true;
  gate.open = true;
  independent.wait();
  EXPECT_THAT(buffers[2].read(), ElementsAre(7));
  expect_error(ErrorCode::cancelled, {}, [&] { static_cast<void>(buffers[3].read()); });
}

TEST_F(Failures, AFailedTransferIsMadeAgainByTheNextLaunch) {
  std::atomic<bool> faulty = true;
  probe.before = [&](std::string_view call) {
    if (call == "command" && faulty) throw sdk::Error(HEDDLE_STATUS_OUT_OF_MEMORY, "no room");
  };
  const auto input = runtime().buffer(Words{4});
  const Kernel kernel = mixer(gpu);
  const auto undefined = runtime().buffer<std::uint32_t>(1, Contents::undefined);
  expect_error(ErrorCode::out_of_memory, {"no room"},
               [&] { kernel.launch(groups(1), {input, undefined, 0}).wait(); });
  faulty = false;
  const auto output = zeros();
  kernel.launch(groups(1), {input, output, 0});
  EXPECT_THAT(output.read(), ElementsAre(4));
}

// Work may end before the host waits for it, so the test below cannot be sure to reach `wait`.
TEST_F(Failures, AFailedWaitLosesNoWork) {
  for (const heddle_status status :
       {HEDDLE_STATUS_INTERNAL, HEDDLE_STATUS_OUT_OF_MEMORY, HEDDLE_STATUS_DEVICE_LOST}) {
    std::atomic<int> failed_waits = 0;
    gate.open = false;
    probe.before = [&](std::string_view call) {
      if (call != "wait") return;
      ++failed_waits;
      gate.open = true;
      throw sdk::Error(status, "injected");
    };
    {
      const auto buffer = zeros();
      gated_setter(gpu).launch(groups(1), {buffer, 5}).wait();
      EXPECT_THAT(buffer.read(), ElementsAre(5));
    }
    EXPECT_GT(failed_waits, 0);
    drop_runtime();
    await([&] { return probe.objects == 0; });
  }
}

TEST_F(Failures, EachPluginCallFailingInTurnGivesAnErrorOrTheRightResult) {
  std::atomic<int> countdown = 0;
  heddle_status injected = HEDDLE_STATUS_OK;
  std::mutex mutex;
  std::set<std::string, std::less<>> failed_calls;
  probe.before = [&](std::string_view call) {
    if (--countdown != 0) return;
    const std::lock_guard lock(mutex);
    failed_calls.emplace(call);
    throw sdk::Error(injected, "injected");
  };
  const auto program = [&] {
    const auto input = runtime().buffer(Words{1, 2, 3});
    const auto output = zeros(3);
    const Kernel on_gpu = mixer(gpu);
    on_gpu.launch(groups(1), {input.slice(1), output.slice(1), 1});
    mixer(cpu).launch_indirect(runtime().buffer(Words{1, 1, 1}), {input, output, 1});
    const Kernel elsewhere = mixer(second_gpu);
    const Graph graph = runtime().record([&] {
      elsewhere.launch(groups(1), {input, output, 1});
      input.fill(0);
      on_gpu.launch(groups(1), {input, output, 0});
    });
    graph.launch().then([](const std::optional<Error>&) {}).wait();
    static_cast<void>(runtime().device(gpu).compile_async({"late", set_source}).get());
    return output.read();
  };
  for (const heddle_status status :
       {HEDDLE_STATUS_INTERNAL, HEDDLE_STATUS_OUT_OF_MEMORY, HEDDLE_STATUS_DEVICE_LOST}) {
    injected = status;
    countdown = 0;
    int errors = 0;
    for (int nth = 1; countdown <= 0; ++nth) {
      countdown = nth;
      try {
        EXPECT_THAT(program(), ElementsAre(24, 117, 156)) << "call " << nth;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), testing::ContainsRegex("injected|has been lost")) << nth;
        ++errors;
      }
      drop_runtime();
      await([&] { return probe.objects == 0; });
    }
    EXPECT_GT(errors, 30);
  }
  EXPECT_THAT(failed_calls, testing::IsSupersetOf({"create", "describe", "open", "create_queue",
                                                   "create_buffer", "import_memory", "translate",
                                                   "compile", "load", "submit", "command"}));
}

}  // namespace
}  // namespace heddle::test
