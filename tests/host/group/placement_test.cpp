// Where a group's data and work go, on mock devices.
#include <numeric>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using namespace std::chrono_literals;

class Placing : public HostTest {
 protected:
  DeviceGroup two_gpus(std::vector<double> weights = {}) {
    return DeviceGroup({runtime().device(gpu), runtime().device(second_gpu)}, std::move(weights));
  }

  static Event increment(const DeviceGroup& group, const SplitBuffer<std::uint32_t>& words) {
    return parallel_for(group, {0, words.size()}, words, [](auto i, auto w) { w[i] += 1U; });
  }
  static void run_increment(const mock::Run& run) {
    // A long launch comes in several dispatches.
    if (run.dispatch.first_group[0] != 0) return;
    for (std::uint32_t& word : run.buffer(0)) ++word;
  }

  /// Bytes to and from the two GPUs since the last call.
  std::uint64_t take_traffic() {
    runtime().wait_idle();
    std::uint64_t bytes = 0;
    for (const DeviceMetrics& device : runtime().metrics().devices()) {
      bytes += device.bytes_to_device + device.bytes_from_device;
    }
    runtime().metrics().reset();
    return bytes;
  }
};

TEST_F(Placing, OnlyHalosAndRowsThatChangeHandsMove) {
  // Down from one device and up to the other.
  constexpr std::size_t crossing = 2 * sizeof(std::uint32_t);
  for (const auto& [rows, halo] : {std::pair(1000U, 1U), {100'000U, 1U}, {1000U, 7U}}) {
    const DeviceGroup group = two_gpus({1, 1});
    const SplitBuffer<std::uint32_t> words(group, {rows}, Halo{halo}, Words(rows, 1));
    increment(group, words);
    take_traffic();
    EXPECT_LT(metrics_of(gpu).memory_in_use, rows * sizeof(std::uint32_t) * 3 / 4 + 2048);
    increment(group, words);
    EXPECT_EQ(take_traffic(), 2 * halo * crossing);
    for (int i = 0; i < 3; ++i) {
      parallel_for(group, {0, rows}, words, [](auto k, auto w) { HEDDLE_ASSERT(w[k] != 0U); });
    }
    EXPECT_LE(take_traffic(), 2 * halo * crossing) << "a fresh halo stays";
    group.set_weights({6, 4});
    increment(group, words);
    EXPECT_LE(take_traffic(), (rows / 10 + 2 * halo) * crossing);

    const GroupKernel kernel = group.compile({"mix", mix_source});
    const auto split = GridSplit(Axis::x).by_row("source", 1, Halo{halo}).by_row("target");
    auto a = zeros(rows);
    auto b = zeros(rows);
    for (int step = 0; step < 3; ++step, std::swap(a, b)) {
      kernel.launch(threads(rows), split, {a, b, 0});
      EXPECT_EQ(take_traffic(), step == 0 ? 0 : 2 * halo * crossing);
    }
  }
}

TEST_F(Placing, TheWholeMayExceedOneDevicesMemoryAndBindingLimit) {
  constexpr std::size_t memory = 1 << 20;
  probe.devices[1].memory_size = probe.devices[2].memory_size = memory;
  probe.devices[2].max_storage_binding_size = memory * 3 / 4;
  // Too little for an old part beside a new one.
  probe.memory_limit = 2 * memory;
  probe.body = run_increment;
  const DeviceGroup group = two_gpus({1, 0});
  Words values(memory * 3 / 2 / sizeof(std::uint32_t));
  std::iota(values.begin(), values.end(), 0);
  const SplitBuffer<std::uint32_t> words(group, {values.size()}, {}, values);
  increment(group, words);
  EXPECT_NEAR(group.shares()[0], 0.875 / 1.5, 1e-4);
  EXPECT_LE(metrics_of(gpu).peak_memory, memory);
  EXPECT_LE(metrics_of(second_gpu).peak_memory, memory * 3 / 4);
  group.set_weights({0, 1});
  increment(group, words);
  EXPECT_EQ(group.shares()[1], 0.5);
  std::iota(values.begin(), values.end(), 2);
  EXPECT_TRUE(words.read() == values);
  expect_error(ErrorCode::out_of_memory, {"allow only"},
               [&] { SplitBuffer<std::uint32_t>(group, {values.size()}); });
  increment(group, words).wait();
}

TEST_F(Placing, ACopyBackToADeviceWaitsForTheCopyFromIt) {
  const auto there = zeros(4);
  const auto here = zeros(4);
  const auto back = zeros(4);
  runtime().device(cpu).place(here);
  runtime().device(gpu).place(back);
  gated_setter(gpu).launch(groups(1), {there, 7});
  here.copy_from(there);
  back.copy_from(here);
  gate.open = true;
  EXPECT_THAT(back.read(), Each(7));
}

TEST_F(Placing, AKernelsInputWaitsForTheCopyThatBringsItFromTheSameDevice) {
  const auto there = zeros(4);
  const auto here = zeros(4);
  const auto result = zeros(4);
  const Kernel mix = mixer(gpu);
  runtime().device(cpu).place(here);
  gated_setter(gpu).launch(groups(1), {there, 7});
  here.copy_from(there);
  mix.launch(groups(1), {here, result, 0});
  gate.open = true;
  EXPECT_THAT(result.read(), Each(7));
}

TEST_F(Placing, ADownloadDoesNotWaitForTheKernelQueuedBehindIt) {
  std::atomic<bool> released = false;
  const Kernel held =
      setter(gpu, [&](const mock::Run&) { await([&] { return released.load(); }); });
  const Kernel gated = gated_setter(gpu);
  const auto word = zeros(1);
  const auto other = zeros(1);
  setter(gpu).launch(groups(1), {word, 1});
  setter(gpu).launch(groups(1), {other, 1});
  EXPECT_THAT(word.read(), Each(1));
  runtime().wait_idle();

  // With the device's two batches taken, the rest wait in one line.
  for (int i = 0; i < 2; ++i) gated.launch(groups(1), {word, 7});
  Words result(1);
  const Event download = word.read_async(result);
  held.launch(groups(1), {other, 0});
  gate.open = true;
  EXPECT_TRUE(download.wait_for(20s));
  released = true;
  runtime().wait_idle();
  EXPECT_THAT(result, Each(7));
}

TEST_F(Placing, TheGlslPartsOfEachStepRunAtOnce) {
  // A kernel may overtake a download whose staging block is still being made, so make some first.
  std::array<std::uint32_t, 8> words{};
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto word = zeros(1);
    gated_setter(i % 2 == 0 ? gpu : second_gpu).launch(groups(1), {word, 7});
    static_cast<void>(word.read_async(std::span(words).subspan(i, 1)));
  }
  gate.open = true;
  runtime().wait_idle();

  std::atomic<int> arrivals = 0;
  probe.body = [&](const mock::Run&) {
    const int both = arrivals++ / 2 * 2 + 2;
    const auto deadline = std::chrono::steady_clock::now() + 20s;
    await([&] { return arrivals >= both || std::chrono::steady_clock::now() > deadline; });
    EXPECT_GE(arrivals, both);
  };
  const GroupKernel kernel = two_gpus({1, 1}).compile({"mix", mix_source});
  const auto split = GridSplit(Axis::x).by_row("source", 1, Halo{1}).by_row("target");
  auto a = zeros(64);
  auto b = zeros(64);
  for (int step = 0; step < 20; ++step, std::swap(a, b)) {
    kernel.launch(threads(64), split, {a, b, 0});
  }
  runtime().wait_idle();
  EXPECT_EQ(arrivals, 40);
}

TEST_F(Placing, SharesSettleOnAGridWhoseLengthKeepsChanging) {
  probe.body = [&](const mock::Run& run) {
    run.duration = run.dispatch.group_count[0] * (run.kind == HEDDLE_DEVICE_DISCRETE_GPU ? 1s : 3s);
  };
  const DeviceGroup group = two_gpus();
  const GroupKernel kernel = group.compile({"set", set_source});
  const auto target = zeros(400);
  for (std::uint32_t rows = 400; rows > 380; --rows) {
    kernel.launch(groups(rows), GridSplit(Axis::x).by_workgroup("target"), {target, 0});
  }
  runtime().wait_idle();
  EXPECT_TRUE(group.settled());
  EXPECT_THAT(group.shares(), ElementsAre(0.25, 0.75));
}

TEST_F(Placing, AnArrayIsSplitLikeALongerOneOnlyWhileThatLivesAndFits) {
  probe.devices[1].memory_size = probe.devices[2].memory_size = 1 << 20;
  const DeviceGroup group = two_gpus({1, 1});
  using Matrix = SplitBuffer<std::uint32_t, 2>;
  const auto clear = [&](const Matrix& matrix, const Matrix& other) {
    parallel_for(group, {0, 100}, matrix, other, [](auto i, auto m, auto o) {
      m(i, 0) = o(i, 0);
    }).wait();
  };
  const auto devices_used = [&](const Matrix& matrix) {
    runtime().metrics().reset();
    clear(matrix, matrix);
    return std::ranges::count_if(runtime().metrics().kernels(),
                                 [](const KernelMetrics& kernel) { return kernel.launches != 0; });
  };
  const Matrix narrow(group, {100, 1});
  clear(narrow, Matrix(group, {10'000, 1}));
  EXPECT_EQ(devices_used(narrow), 2);

  const Matrix wide(group, {100, 3000});
  const Matrix tall(group, {10'000, 1});
  expect_error(ErrorCode::out_of_memory, {"allow only"}, [&] { clear(wide, tall); });
  EXPECT_EQ(devices_used(wide), 2);
}

TEST_F(Placing, SharesSettleEarlyInALoopThatNeverWaits) {
  std::atomic<int> settled_launches = 0;
  probe.body = [&](const mock::Run& run) {
    const std::uint32_t rows = run.dispatch.group_count[0];
    run.duration = rows * (run.kind == HEDDLE_DEVICE_DISCRETE_GPU ? 1s : 3s);
    settled_launches += rows == 300 ? 1 : 0;
  };
  const DeviceGroup group = two_gpus();
  const GroupKernel kernel = group.compile({"set", set_source});
  const auto target = zeros(400);
  for (int i = 0; i < 100; ++i) {
    kernel.launch(groups(400), GridSplit(Axis::x).by_workgroup("target"), {target, 0});
  }
  runtime().wait_idle();
  EXPECT_TRUE(group.settled());
  EXPECT_THAT(group.shares(), ElementsAre(0.25, 0.75));
  EXPECT_EQ(settled_launches, 94);
}

TEST_F(Placing, OneDevicesFailureFailsTheLaunchAndItsRowsUntilTheyAreWritten) {
  std::atomic<bool> faulty = true;
  probe.body = [&](const mock::Run& run) {
    if (faulty && run.kind == HEDDLE_DEVICE_DISCRETE_GPU) {
      throw sdk::Error(HEDDLE_STATUS_KERNEL_FAILED, "planted fault");
    }
    run_increment(run);
  };
  const DeviceGroup group = two_gpus();
  const SplitBuffer<std::uint32_t> words(group, {10}, Halo{1});
  const std::vector<std::string> message{second_gpu, "planted fault"};
  expect_error(ErrorCode::kernel_failed, message, [&] { increment(group, words).wait(); });
  expect_error(ErrorCode::kernel_failed, message, [&] { static_cast<void>(words.read()); });
  words.write(Words(10, 4));
  for (int i = 0; i < 5; ++i) increment(group, words);
  expect_error(ErrorCode::kernel_failed, message, [&] { runtime().wait_idle(); });
  faulty = false;
  words.write(Words(10, 4));
  increment(group, words);
  EXPECT_THAT(words.read(), Each(5));
}

TEST_F(Placing, WrongCallsAreRefusedBeforeAnythingRuns) {
  probe.devices[2].features &= ~std::uint64_t{HEDDLE_FEATURE_PARTIAL_DISPATCH};
  const DeviceGroup group = two_gpus();
  const SplitBuffer<std::uint32_t> words(group, {8});
  const GroupKernel kernel = group.compile({"mix", mix_source});
  const auto launch = [&](const GridSplit& split) {
    kernel.launch(threads(8), split, {zeros(8), zeros(8), 0});
  };
  const auto refused = [](const std::string& part, const std::function<void()>& call) {
    expect_error(ErrorCode::invalid_argument, {part}, call);
  };
  refused("argument 3 after the ranges is written and has no declared split", [&] {
    parallel_for(group, {0, 8}, 1U, words, zeros(8),
                 [](auto i, auto k, auto w, auto plain) { plain[i] = w[i] + k; });
  });
  refused("'target' is written and has no", [&] { launch(GridSplit(Axis::x).by_row("source")); });
  refused("'k' is split, and is none", [&] { launch(GridSplit(Axis::x).by_row("k")); });
  refused("split twice", [&] { launch(GridSplit(Axis::x).by_row("target").by_row("1")); });
  refused("'target': the kernel may write it", [&] {
    kernel.launch(threads(8), GridSplit(Axis::x).by_row("target"), {zeros(8), whole(zeros(8)), 0});
  });
  expect_error(ErrorCode::unsupported, {second_gpu, "partial_dispatch"},
               [&] { launch(GridSplit(Axis::x).by_row("target")); });
  refused("inside the grid",
          [&] { setter(gpu).launch_part(groups(4), {{3, 0, 0}, {2}}, {zeros(), 0}); });
  refused("from 0 to 24 is not within the 8 rows", [&] {
    parallel_for(group, {0, 24}, SplitBuffer<int, 2>(group, {8, 3}),
                 [](auto k, auto flat) { flat[k] = 1; });
  });
  refused("another group", [&] { increment(two_gpus(), words); });
  refused("graph", [&] { static_cast<void>(runtime().record([&] { increment(group, words); })); });
  refused("not whole rows", [&] { words.write(Words(4), 5); });
  refused("extents", [&] { SplitBuffer<std::uint32_t>(group, {8}, {}, Words(7)); });
  refused("weights", [&] { group.set_weights({1, -0.5}); });
  refused("needs a device", [] { DeviceGroup(std::vector<Device>{}); });
  refused("'auto'", [&] { DeviceGroup({runtime().device("auto")}); });
  refused("one runtime",
          [&] { DeviceGroup({runtime().device(gpu), Runtime(options).device(gpu)}); });
  runtime().wait_idle();
  EXPECT_THAT(runtime().metrics().kernels(), IsEmpty());
}

}  // namespace
}  // namespace heddle::test
