#include "host/random_program.hpp"
#include "host/shared_runtime.hpp"

namespace heddle::test {
namespace {

TEST(RealDevices, RandomProgramsAcrossAllOfThemMatchTheSequentialModel) {
  const Runtime runtime;
  std::vector<KernelPair> devices;
  for (const Device& device : runtime.devices()) {
    devices.push_back({device.compile({"mix", mix_source}), device.compile({"set", set_source})});
  }
  ASSERT_FALSE(devices.empty());
  std::vector<std::jthread> workers;
  for (std::uint32_t worker = 0; worker < 4; ++worker) {
    workers.emplace_back([&, worker] {
      for (std::uint32_t seed = worker; seed < 40; seed += 4) {
        check_random_program(runtime, devices, seed, 100, seed < 32 ? 100 : 30000);
      }
    });
  }
}

TEST(RealDevices, SixteenThreadsShareOneRuntime) {
  const Runtime runtime;
  std::vector<std::string> devices{"auto"};
  for (const Device& device : runtime.devices()) devices.push_back(device.id());
  check_shared_runtime(runtime, devices, [&](const std::string& device, const std::string& source) {
    return runtime.device(device).compile_async({"shared", source}).get();
  });
}

TEST(RealDevices, AnIndirectLaunchSeesItsGridAndIsMeasured) {
  const Runtime runtime;
  for (const Device& device : runtime.devices()) {
    runtime.metrics().reset();
    const Kernel kernel = device.compile({"count", R"(#version 450
      layout(local_size_x = 8) in;
      layout(binding = 0) buffer Out { uint seen[]; };
      void main() {
        atomicAdd(seen[0], 1);
        atomicMax(seen[1], gl_NumWorkGroups.x * 100 + gl_NumWorkGroups.y * 10 + gl_NumWorkGroups.z);
      })"});
    const auto seen = runtime.buffer<std::uint32_t>(2);
    kernel.launch_indirect(runtime.buffer(Words{9, 4, 3, 2}).slice(1), {seen});
    EXPECT_THAT(seen.read(), ElementsAre(192, 432)) << device.id();
    const KernelMetrics metrics = runtime.metrics().kernels().at(0);
    EXPECT_EQ(metrics.elements, 192U) << device.id();
    EXPECT_EQ(metrics.device_timed_launches, 1U) << device.id();
  }
}

TEST(RealDevices, AStopTokenEndsAnEndlessKernelWhereTheDeviceCanStopOne) {
  const Runtime runtime;
  const auto device = runtime.select("auto", {.features = {Feature::stop_running}}).device;
  if (!device) GTEST_SKIP() << "no device can stop a kernel";
  const Kernel endless = device->compile({"endless", R"(#version 450
    layout(binding = 0) buffer Out { uint value[]; };
    void main() { while (value[0] == 0) ++value[1]; })"});
  const auto buffer = runtime.buffer<std::uint32_t>(2);
  std::stop_source stop;
  const Event event = endless.launch(groups(64), {buffer}).cancel_on(stop.get_token());
  EXPECT_FALSE(event.wait_for(std::chrono::milliseconds(20)));
  stop.request_stop();
  expect_error(ErrorCode::cancelled, {"endless"}, [&] { event.wait(); });
  buffer.fill(1);
  endless.launch(groups(64), {buffer});
  EXPECT_THAT(buffer.read(), ElementsAre(1, 1));
}

}  // namespace
}  // namespace heddle::test
