// The mock devices claim times of many seconds, so the real ones do not matter.
#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using std::chrono::seconds;

class AutoDevice : public HostTest {
 protected:
  AutoDevice() { probe.devices.pop_back(); }

  /// Adds 1 to its first element, and takes the time that `cost` gives for its device and size.
  Kernel counter(const std::function<seconds(bool on_gpu, std::size_t size)>& cost) {
    return compile("auto", set_source, [this, cost](const mock::Run& run) {
      ++run.buffer(0)[0];
      const bool on_gpu = run.kind != HEDDLE_DEVICE_CPU;
      launches_on_gpu += on_gpu ? 1 : 0;
      run.duration = cost(on_gpu, run.buffer(0).size());
    });
  }

  static void run(const Kernel& kernel, const Buffer<std::uint32_t>& buffer, int launches) {
    for (int i = 0; i < launches; ++i) kernel.launch(groups(1), {buffer, 0}).wait();
  }

  static Selection choice(const Kernel& kernel, const Buffer<std::uint32_t>& buffer) {
    return kernel.select(groups(1), {buffer, 0});
  }

  int launches_on_gpu = 0;
};

TEST_F(AutoDevice, EachSizeGoesToItsFastestDeviceAndNoLaunchRunsTwice) {
  const Kernel kernel =
      counter([](bool on_gpu, std::size_t size) { return seconds(on_gpu ? 100 : 40 + size); });
  const auto small = zeros(10);
  const auto large = zeros(200);
  run(kernel, small, 30);
  EXPECT_EQ(std::exchange(launches_on_gpu, 0), 4);
  run(kernel, large, 30);
  EXPECT_EQ(launches_on_gpu, 26);
  EXPECT_EQ(small.read()[0], 30U);
  EXPECT_EQ(large.read()[0], 30U);

  EXPECT_EQ(choice(kernel, large).device.value().id(), gpu);
  const Selection selection = choice(kernel, small);
  EXPECT_EQ(selection.device.value().id(), cpu);
  EXPECT_THAT(selection.reason, HasSubstr("it is the fastest: a launch takes 5e+04 ms"));
  EXPECT_EQ(selection.passed_over.at(0).device, gpu);
  EXPECT_THAT(selection.passed_over.at(0).reason, HasSubstr("1e+05 ms"));
}

TEST_F(AutoDevice, TransfersCountIfTheyRecurAndNotIfTheyAreMadeOnce) {
  probe.copy_duration = seconds(1000);
  const auto cost = [](bool on_gpu, std::size_t) { return seconds(on_gpu ? 10 : 30); };
  const Kernel resident = counter(cost);
  const auto buffer = runtime().buffer(Words{0});
  run(resident, buffer, 12);
  EXPECT_EQ(choice(resident, buffer).device.value().id(), gpu);

  const Kernel read_each_time = counter(cost);
  for (int i = 0; i < 12; ++i) {
    const auto fresh = zeros();
    run(read_each_time, fresh, 1);
    EXPECT_THAT(fresh.read(), ElementsAre(1));
  }
  const Selection selection = choice(read_each_time, buffer);
  EXPECT_EQ(selection.device.value().id(), cpu);
  EXPECT_THAT(selection.passed_over.at(0).reason, HasSubstr("transfers take 1e+06 ms"));
}

TEST_F(AutoDevice, ItFollowsADeviceThatGetsSlowerOrFaster) {
  seconds gpu_time(10);
  const Kernel kernel =
      counter([&](bool on_gpu, std::size_t) { return on_gpu ? gpu_time : seconds(20); });
  const auto buffer = zeros();
  run(kernel, buffer, 100);
  gpu_time = seconds(50);
  run(kernel, buffer, 100);
  EXPECT_EQ(choice(kernel, buffer).device.value().id(), cpu);
  launches_on_gpu = 0;
  run(kernel, buffer, 2000);
  EXPECT_LT(launches_on_gpu, 40);
  gpu_time = seconds(10);
  run(kernel, buffer, 1000);
  launches_on_gpu = 0;
  run(kernel, buffer, 100);
  EXPECT_GT(launches_on_gpu, 90);
}

TEST_F(AutoDevice, LaunchesDoNotWaitForTimes) {
  const Kernel kernel = gated_setter("auto");
  const auto buffer = zeros();
  for (int i = 1; i <= 100; ++i) kernel.launch(groups(1), {buffer, i});
  EXPECT_THAT(choice(kernel, buffer).reason, HasSubstr("no times"));
  gate.open = true;
  EXPECT_THAT(buffer.read(), ElementsAre(100));
}

TEST_F(AutoDevice, ADeviceThatCannotTakeTheLaunchIsPassedOver) {
  probe.memory_limit = 1000;
  const Kernel kernel = counter([](bool, std::size_t) { return seconds(1); });
  const auto buffer = zeros(1000);
  run(kernel, buffer, 10);
  EXPECT_EQ(buffer.read()[0], 10U);
  EXPECT_THAT(choice(kernel, buffer).passed_over.at(0).reason, HasSubstr("the device is full"));
  expect_error(ErrorCode::invalid_argument, {"missing argument"},
               [&] { kernel.launch(groups(1)); });
}

TEST_F(AutoDevice, ADeviceThatCannotCompileTheKernelIsPassedOver) {
  const Kernel kernel =
      compile("auto", set_source, {}, KernelConfiguration().set_bounds(Bounds::checked));
  const Selection selection = choice(kernel.bind({{"k", 1}}), zeros());
  EXPECT_EQ(selection.device.value().id(), cpu);
  EXPECT_THAT(selection.passed_over.at(0).reason, HasSubstr("bounds_safety"));
  expect_error(ErrorCode::compile_failed, {"sample:2"},
               [&] { compile("auto", "#version 450\nmistake"); });
}

TEST_F(AutoDevice, ItCarriesOnWithoutALostDevice) {
  gate.open = true;
  const Kernel kernel = setter("auto");
  EXPECT_THROW(
      failing_setter(gpu, HEDDLE_STATUS_DEVICE_LOST).launch(groups(1), {zeros(), 1}).wait(), Error);
  EXPECT_TRUE(kernel.valid());
  const auto buffer = zeros();
  kernel.launch(groups(1), {buffer, 3});
  EXPECT_THAT(buffer.read(), ElementsAre(3));
  EXPECT_EQ(choice(kernel, buffer).passed_over.at(0).reason, "it has been lost");
}

TEST_F(AutoDevice, AGraphKeepsTheFastestSoFarAndMakesNoTrials) {
  const Kernel kernel = counter([](bool on_gpu, std::size_t) { return seconds(on_gpu ? 1 : 2); });
  const auto buffer = zeros();
  runtime().record([&] { run(kernel, buffer, 20); }).launch().wait();
  EXPECT_EQ(launches_on_gpu, 20);
}

TEST_F(AutoDevice, ItStandsForTheDevicesThatMeetTheRequirements) {
  const Device all = runtime().device("AUTO");
  EXPECT_EQ(all.id(), "auto");
  EXPECT_EQ(all.name(), "the fastest of mock:1, mock:0");
  EXPECT_EQ(all, runtime().device("auto"));
  EXPECT_EQ(setter("auto").device(), all);
  EXPECT_TRUE(all.info().has(Feature::float64));
  EXPECT_FALSE(all.info().has(Feature::stop_running));
  EXPECT_EQ(runtime().device("auto", {.features = {Feature::float64}}).name(),
            "the fastest of mock:0");
  expect_error(ErrorCode::no_device, {"lacks float16"}, [&] {
    static_cast<void>(runtime().device("auto", {.features = {Feature::float16}}));
  });
}

}  // namespace
}  // namespace heddle::test
