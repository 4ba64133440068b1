#include <future>

#include "host/random_program.hpp"

namespace heddle::test {
namespace {

using namespace std::chrono_literals;

class Order : public HostTest {
 protected:
  std::vector<KernelPair> all_devices() {
    return {{mixer(cpu), setter(cpu)},
            {mixer(gpu), setter(gpu)},
            {mixer(second_gpu), setter(second_gpu)}};
  }
};

TEST_F(Order, RandomProgramsMatchTheSequentialModel) {
  const auto devices = all_devices();
  for (std::uint32_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    check_random_program(runtime(), devices, seed, 200, 100);
  }
}

TEST_F(Order, RandomProgramsMatchWhenCopiesAreTooLongToRunInline) {
  const auto devices = all_devices();
  for (std::uint32_t seed = 0; seed < 15 && !HasFailure(); ++seed) {
    check_random_program(runtime(), devices, seed, 150, 40000);
  }
}

TEST_F(Order, AmongRandomFaultsAndCancelsAReadFailsOrIsRight) {
  std::atomic<std::uint32_t> calls = 0;
  probe.before = [&](std::string_view call) {
    if ((call == "command" || call == "submit") && ++calls % 61 == 0) {
      throw sdk::Error(HEDDLE_STATUS_KERNEL_FAILED, "planted fault");
    }
  };
  const auto devices = all_devices();
  int reads = 0;
  for (std::uint32_t seed = 0; seed < 200 && !HasFailure(); ++seed) {
    reads +=
        check_random_program(runtime(), devices, seed, 150, seed % 10 == 0 ? 30000 : 100, true);
  }
  EXPECT_GT(reads, 1000);
}

TEST_F(Order, SixteenThreadsShareOneRuntime) {
  const auto devices = all_devices();
  std::vector<std::jthread> workers;
  for (std::uint32_t seed = 0; seed < 16; ++seed) {
    workers.emplace_back([&, seed] { check_random_program(runtime(), devices, seed, 400, 6000); });
  }
}

TEST_F(Order, LaunchesFromManyThreadsOnOneBufferLoseNoUpdate) {
  std::vector<Kernel> counters;
  for (const char* device : {cpu, gpu, second_gpu}) {
    counters.push_back(
        compile(device, mix_source, [](const mock::Run& run) { ++run.buffer(1)[0]; }));
  }
  const auto count = runtime().buffer<std::uint32_t>(1);
  std::vector<std::jthread> workers;
  for (std::size_t worker = 0; worker < 6; ++worker) {
    workers.emplace_back([&, worker] {
      for (int i = 0; i < 200; ++i) counters[worker % 3].launch(groups(1), {count, count, 0});
    });
  }
  workers.clear();
  EXPECT_THAT(count.read(), ElementsAre(1200));
}

TEST_F(Order, DisjointSlicesOfOneBufferRunOnTwoDevicesAtOnce) {
  const auto buffer = runtime().buffer<std::uint32_t>(32);
  gated_setter(cpu).launch(groups(1), {buffer.slice(0, 16), 1});
  gated_setter(gpu).launch(groups(1), {buffer.slice(16), 2});
  await([&] { return gate.arrivals == 2; });
  gate.open = true;
  EXPECT_THAT(buffer.slice(15, 2).read(), ElementsAre(1, 2));
}

TEST_F(Order, ReadersOfOneBufferRunOnTwoDevicesAtOnce) {
  const auto source = runtime().buffer(Words{1});
  for (const char* device : {cpu, gpu}) {
    compile(device, mix_source, [&](const mock::Run& run) {
      gate.pass(run);
    }).launch(groups(1), {source, runtime().buffer<std::uint32_t>(1), 0});
  }
  await([&] { return gate.arrivals == 2; });
  EXPECT_THAT(source.read(), ElementsAre(1));
}

TEST_F(Order, IndependentWorkPassesWorkThatIsBlocked) {
  const auto slow = runtime().buffer<std::uint32_t>(1);
  const auto quick = runtime().buffer<std::uint32_t>(1);
  gated_setter(cpu).launch(groups(1), {slow, 1});
  const Event blocked = mixer(gpu).launch(groups(1), {slow, slow, 1});
  setter(gpu).launch(groups(1), {quick, 7});
  EXPECT_THAT(quick.read(), ElementsAre(7));
  EXPECT_FALSE(blocked.done());
  gate.open = true;
  EXPECT_THAT(slow.read(), ElementsAre(5));
}

TEST_F(Order, AReadBackRunsBesideAnUnrelatedKernel) {
  const auto ready = runtime().buffer<std::uint32_t>(2);
  setter(gpu).launch(groups(1), {ready, 7}).wait();
  const Event busy = gated_setter(gpu).launch(groups(1), {runtime().buffer<std::uint32_t>(1), 1});
  EXPECT_THAT(ready.read(), ElementsAre(7, 7));
  EXPECT_FALSE(busy.done());
}

TEST_F(Order, AChainOfLaunchesGoesInFewBatches) {
  const Kernel kernel = mixer(gpu);
  const auto buffer = runtime().buffer<std::uint32_t>(1);
  gated_setter(gpu).launch(groups(1), {buffer, 0});
  Words expected{0};
  for (std::uint32_t i = 0; i < 1000; ++i) {
    kernel.launch(groups(1), {buffer, buffer, i});
    mix(expected, expected, i);
  }
  gate.open = true;
  EXPECT_EQ(buffer.read(), expected);
  EXPECT_LE(probe.submits, 8);
}

TEST_F(Order, WaitingGoesThroughThePluginEvenForAnIndirectDependency) {
  const auto buffer = runtime().buffer<std::uint32_t>(1);
  setter(cpu, [&](const mock::Run&) {
    await([&] { return probe.endless_waits != 0; });
  }).launch(groups(1), {buffer, 4});
  EXPECT_THAT(buffer.read(), ElementsAre(4));
}

TEST_F(Order, ATimedWaitGivesUpAndTheWorkCarriesOn) {
  const auto buffer = runtime().buffer<std::uint32_t>(1);
  const Event running = gated_setter(cpu).launch(groups(1), {buffer, 1});
  const Event blocked = mixer(gpu).launch(groups(1), {buffer, buffer, 0});
  EXPECT_FALSE(running.wait_for(0s));
  EXPECT_FALSE(blocked.wait_for(2ms));
  EXPECT_FALSE(running.error());
  EXPECT_EQ(probe.endless_waits, 0);
  gate.open = true;
  EXPECT_TRUE(blocked.wait_for(std::chrono::hours::max()));
  EXPECT_TRUE(running.done());
}

TEST_F(Order, AProgramThatNeverWaitsIsHeldBack) {
  const Kernel kernel = gated_setter(gpu);
  const auto buffer = runtime().buffer<std::uint32_t>(1);
  std::atomic<std::uint32_t> launched = 0;
  std::thread producer([&] {
    for (; launched < 10000; ++launched) kernel.launch(groups(1), {buffer, launched.load()});
  });
  await([&] { return probe.endless_waits != 0; });
  EXPECT_LE(launched, 4096U);
  gate.open = true;
  producer.join();
  EXPECT_THAT(buffer.read(), ElementsAre(9999));
}

TEST_F(Order, WorkFromAnotherThreadWaitsForAMapping) {
  const Kernel kernel = mixer(gpu);
  const auto buffer = runtime().buffer(Words{1});
  Mapping<std::uint32_t> view = buffer.map();
  const Event later =
      std::async([&] { return kernel.launch(groups(1), {buffer, buffer, 0}); }).get();
  EXPECT_FALSE(later.wait_for(1ms));
  expect_error(ErrorCode::invalid_argument, {"never end"}, [&] { later.wait(); });
  view[0] = 10;
  view = {};
  EXPECT_THAT(buffer.read(), ElementsAre(40));
}

TEST_F(Order, ConflictingWorkFromTheMappingThreadIsRefused) {
  const Kernel kernel = mixer(gpu);
  const auto buffer = runtime().buffer(Words{1, 2});
  const auto target = runtime().buffer<std::uint32_t>(1);
  {
    const auto view = buffer.slice(0, 1).map_read();
    expect_error(ErrorCode::invalid_argument, {"mapped"}, [&] { buffer.fill(0); });
    expect_error(ErrorCode::invalid_argument, {"mapped", "kernel 'sample'"},
                 [&] { kernel.launch(groups(1), {target, buffer, 0}); });
    kernel.launch(groups(1), {buffer, target, 5});
    buffer.slice(1).fill(9);
    runtime().wait_idle();
  }
  EXPECT_THAT(target.read(), ElementsAre(6));
  EXPECT_THAT(buffer.read(), ElementsAre(1, 9));
}

}  // namespace
}  // namespace heddle::test
