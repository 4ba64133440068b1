#include <thread>

#include <heddle/heddle.hpp>
#include <heddle/simd.hpp>

#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

using testing::Each;

const KernelDefinition saxpy("saxpy", R"(#version 450
layout(local_size_x = 6) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(binding = 2) buffer Spare { float spare[]; };
layout(push_constant) uniform Params { uint n; float a; };
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < n) y[i] += a * x[i];
})");

HEDDLE_ON_EVERY_TARGET(NativeKernels);

TEST_P(NativeKernels, TheCpuRunsTheFunctionAndOtherDevicesTheSource) {
  std::atomic<int> calls = 0;
  const Kernel kernel =
      device.compile(KernelDefinition(saxpy).set_native_function([&](const NativeCall& call) {
        ++calls;
        const auto x = call.buffer<const float>("x");
        const auto y = call.buffer<float>("y");
        const auto a = call.value<float>("a");
        for_each_batch<float>(call, call.value<std::size_t>("n"),
                              [&](auto i) { i.store(y, a * i.load(x) + i.load(y)); });
      }));
  for (const std::size_t n : {1, 7, 50'003}) {
    const auto x = runtime.buffer<float>(n + 9);
    const auto y = runtime.buffer(std::vector<float>(n + 9, 1));
    x.fill(2);
    kernel.launch(threads(n), {{"x", x}, {"y", y}, {"n", n}, {"a", 3}});
    EXPECT_EQ(std::ranges::count(y.slice(0, n).read(), 7), static_cast<std::ptrdiff_t>(n));
    EXPECT_THAT(y.slice(n).read(), Each(1));
  }
  EXPECT_EQ(calls > 0, GetParam().is_cpu());
  const KernelMetrics metrics = runtime.metrics().kernels().at(0);
  EXPECT_EQ(metrics.timed_launches, 3U);
  EXPECT_EQ(metrics.strategy == "native", GetParam().is_cpu());
}

class NativeFunctions : public testing::Test {
 protected:
  Event launch(NativeFunction function) {
    return device.compile(KernelDefinition(saxpy).set_native_function(std::move(function)))
        .launch(groups(1000), {{"x", runtime.buffer<float>(3)}, {"y", y}, {"n", 9}, {"a", 1}});
  }

  Runtime runtime{RuntimeOptions().set_isolated().add_plugin_path(HEDDLE_PLUGIN_FOLDER)};
  Device device = runtime.device("cpu");
  Buffer<float> y = runtime.buffer<float>(10);
};

TEST_F(NativeFunctions, CallsCoverEachInvocationOfAGridOnce) {
  KernelDefinition definition("cover", R"(#version 450
    layout(local_size_x = 4, local_size_y = 2) in;
    layout(binding = 0) buffer Seen { uint seen[]; };
    layout(binding = 1) uniform Shape { uvec2 size; };
    void main() { ++seen[size.x]; })");
  definition.set_native_function([](const NativeCall& call) {
    const auto seen = call.buffer<std::uint32_t>("seen");
    const auto size = call.value<Vec<unsigned, 2>>("size");
    for (std::size_t row = call.begin(1); row < call.end(1); ++row) {
      for (std::size_t x = call.begin(); x < call.end(); ++x) {
        ++seen[(call.begin(2) * size.y + row) * size.x + x];
      }
    }
  });
  const auto seen = runtime.buffer<std::uint32_t>(std::size_t{40} * 6 * 3);
  device.compile(definition).launch(threads(40, 6, 3), {seen, Vec<unsigned, 2>{40, 6}});
  EXPECT_THAT(seen.read(), Each(1));
}

TEST_F(NativeFunctions, LanesPastTheEndOfABufferReadZeroAndWriteNothing) {
  launch([](const NativeCall& call) {
    const auto x = call.buffer<const float>("x");
    const auto target = call.buffer<float>("y").first(5);
    for_each_batch<float>(call, 9, [&](auto i) { i.store(target, i.load(x) + 1.0F); });
  });
  EXPECT_THAT(y.read(), testing::ElementsAre(1, 1, 1, 1, 1, 0, 0, 0, 0, 0));
}

TEST(NativeLanes, ThoseThatDoNotCountAreSafeToDivideBy) {
  std::array<int, 3> numbers{6, 8, 9};
  const std::array<int, 3> divisors{3, 2, -1};
  const Lanes<int> tail(0, 3);
  tail.store(numbers, tail.load(numbers) / tail.load(divisors));
  EXPECT_THAT(numbers, testing::ElementsAre(2, 4, -9));
}

TEST_F(NativeFunctions, AnExceptionFailsTheLaunchAndPoisonsItsOutput) {
  const Event event = launch([](const NativeCall&) { throw std::domain_error("a negative mass"); });
  expect_error(ErrorCode::kernel_failed, {"kernel 'saxpy'", "a negative mass"},
               [&] { event.wait(); });
  expect_error(ErrorCode::kernel_failed, {}, [&] { static_cast<void>(y.read()); });
  y.fill(0);
  EXPECT_NO_THROW(launch([](const NativeCall&) {}).wait());
}

TEST_F(NativeFunctions, OneGetsOnlyTheAccessAndTypesThatTheSourceDeclares) {
  const auto refused = [&](const std::string& part, NativeFunction function) {
    y.fill(0);
    expect_error(ErrorCode::kernel_failed, {part}, [&] { launch(std::move(function)).wait(); });
  };
  refused("must be const", [](const NativeCall& call) { std::ignore = call.buffer<float>("x"); });
  refused("does not fit", [](const NativeCall& call) { std::ignore = call.buffer<int>("y"); });
  refused("does not use",
          [](const NativeCall& call) { std::ignore = call.buffer<float>("spare"); });
  refused("not one number", [](const NativeCall& call) { std::ignore = call.value<int>("y"); });
  refused("'b'", [](const NativeCall& call) { std::ignore = call.value<int>("b"); });
}

TEST_F(NativeFunctions, OneIsToldOfCancellation) {
  std::atomic<bool> started = false;
  const Event event = launch([&](const NativeCall& call) {
    started = true;
    while (!call.stopped()) std::this_thread::yield();
  });
  while (!started) std::this_thread::yield();
  event.cancel();
  expect_error(ErrorCode::cancelled, {}, [&] { event.wait(); });
}

}  // namespace
}  // namespace heddle::test
