#include "host/fixture.hpp"

namespace heddle::test {
namespace {

class Pools : public HostTest {
 protected:
  static constexpr std::size_t mebibyte = 1 << 20;

  /// Puts a new buffer on the kernel's device.
  Buffer<std::uint32_t> place(const Kernel& kernel, std::size_t bytes) {
    auto buffer = zeros(bytes / 4);
    kernel.launch(groups(1), {buffer, 7}).wait();
    return buffer;
  }
};

TEST_F(Pools, MemoryIsReusedForSimilarSizesAndStartsAsZeros) {
  for (const char* device : {cpu, gpu}) {
    const Kernel dirty = setter(device);
    const Kernel kernel = mixer(device);
    const auto source = zeros();
    kernel.launch(groups(1), {source, source, 0}).wait();
    place(dirty, mebibyte - 512);
    const DeviceMetrics before = metrics_of(device);
    const auto buffer = zeros((mebibyte - 1000) / 4);
    kernel.launch(groups(1), {source, buffer, 0}).wait();
    EXPECT_EQ(metrics_of(device).pool_hits, before.pool_hits + 1) << device;
    EXPECT_EQ(metrics_of(device).pool_misses, before.pool_misses) << device;
    EXPECT_EQ(std::ranges::count(buffer.read(), 0U), std::ssize(buffer));
  }
}

TEST_F(Pools, ItKeepsNoMoreThanItsCapAndDropsTheOldestFirst) {
  options.set_pool_size(3 * mebibyte);
  const Kernel kernel = setter(gpu);
  for (const std::size_t size : {mebibyte, 2 * mebibyte, mebibyte / 2, 4 * mebibyte}) {
    place(kernel, size);
  }
  EXPECT_EQ(probe.device_bytes, 2 * mebibyte + mebibyte / 2);
  const DeviceMetrics metrics = metrics_of(gpu);
  EXPECT_EQ(metrics.idle_memory, probe.device_bytes);
  EXPECT_EQ(metrics.memory_in_use, 0U);
  EXPECT_EQ(metrics.peak_memory, 4 * mebibyte);
  runtime().release_idle_memory();
  EXPECT_EQ(probe.device_bytes, 0U);
}

TEST_F(Pools, ACapOfZeroKeepsNothing) {
  options.set_pool_size(0);
  const auto kept = place(setter(gpu), 1004);
  place(setter(gpu), 4096);
  EXPECT_EQ(probe.device_bytes, 1004U);
}

TEST_F(Pools, IdleMemoryIsGivenBackBeforeMemoryIsShort) {
  probe.memory_limit = 3 * mebibyte + 4;
  const Kernel kernel = setter(gpu);
  place(kernel, 2 * mebibyte);
  // Rounded up to its size class, it would not fit.
  EXPECT_THAT(place(kernel, 3 * mebibyte + 4).slice(0, 1).read(), ElementsAre(7));
}

TEST_F(Pools, ALaunchWaitsForDroppedBuffersThatWorkStillHolds) {
  probe.memory_limit = 2 * mebibyte;
  probe.before = [&](std::string_view call) {
    if (call == "create_buffer" && probe.device_bytes == probe.memory_limit) gate.open = true;
  };
  const Kernel kernel = gated_setter(gpu);
  for (int i = 0; i < 20; ++i) kernel.launch(groups(1), {zeros(mebibyte / 4), 1});
  runtime().wait_idle();
  EXPECT_EQ(gate.arrivals, 20);
}

TEST_F(Pools, CallsThatNoDeviceHasCannotPileUpWithoutEnd) {
  const auto buffer = zeros();
  const Event first = gated_setter(cpu).launch(groups(1), {buffer, 1});
  // It opens once a call waits for the kernel.
  const std::jthread opener([&] {
    await([&] { return probe.endless_waits > 0; });
    gate.open = true;
  });
  Words target(1);
  for (int i = 0; i < 17'000; ++i) std::ignore = buffer.read_async(target);
  EXPECT_TRUE(first.done());
  runtime().wait_idle();
}

TEST_F(Pools, RunningOutIsAnErrorThatLeavesEverythingUsable) {
  probe.memory_limit = mebibyte;
  const Kernel kernel = setter(gpu);
  const auto large = runtime().buffer(Words(mebibyte, 3));
  expect_error(ErrorCode::out_of_memory, {gpu, "the device is full"},
               [&] { kernel.launch(groups(1), {large, 1}); });
  EXPECT_THAT(large.slice(0, 1).read(), ElementsAre(3));
  EXPECT_THAT(place(kernel, 4).read(), ElementsAre(7));
  setter(cpu).launch(groups(1), {large, 4});
  EXPECT_THAT(large.slice(0, 1).read(), ElementsAre(4));
}

}  // namespace
}  // namespace heddle::test
