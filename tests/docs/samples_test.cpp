// The manual's C++, as it is printed. Each test gives a sample what it takes for granted.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <numeric>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <gmock/gmock.h>

#include <heddle/asio.hpp>
#include <heddle/simd.hpp>

namespace asio = boost::asio;

#include <lambdas/structs.inc>
#include <orchestration/boost-asio.inc>

namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Floats = std::vector<float>;

constexpr std::size_t n = 1024;
const Floats xs(n, 1), ys(n, 10);

/// Works in an empty folder, but for saxpy.comp.
class Manual : public testing::Test {
 protected:
  Manual() {
    std::string name = testing::TempDir() + "heddle-manual-XXXXXX";
    folder = mkdtemp(name.data());
    std::filesystem::current_path(folder);
    std::filesystem::copy(EXAMPLES "/saxpy.comp", ".");
    testing::internal::CaptureStdout();
  }
  ~Manual() override {
    if (!output_) testing::internal::GetCapturedStdout();
    std::filesystem::remove_all(folder);
  }

  const std::string& output() {
    if (!output_) output_ = testing::internal::GetCapturedStdout();
    return *output_;
  }

  std::filesystem::path folder;

 private:
  std::optional<std::string> output_;
};

TEST_F(Manual, Readme) {
#include <README/heddle.inc>
  EXPECT_THAT(result, Each(12));
  EXPECT_THAT(y.read(), Each(14));
}

TEST_F(Manual, Overview) {
#include <api/the-c++-api.inc>
  EXPECT_THAT(result, Each(12));
}

TEST_F(Manual, Logging) {
  testing::internal::CaptureStderr();
#include <metrics/logging.inc>
  runtime.log(heddle::LogLevel::info, "quiet");
  runtime.log(heddle::LogLevel::error, "loud");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "loud\n");
}

TEST_F(Manual, Analyser) {
  const auto saxpy_avx2 = [](const Floats&, const Floats&, std::size_t) {};
  const Floats &x = xs, &y = ys;
#include <metrics/the-analyser.inc>
  EXPECT_EQ(analyser.statistics().vectorised_elements, n);
  EXPECT_NE(output(), "");
}

class ManualWithSaxpy : public Manual {
 protected:
  heddle::Kernel compile(const std::string& declarations, const std::string& statements) {
    return device.compile(
        {"k", "#version 450\n" + declarations + "\nvoid main() { " + statements + " }"});
  }

  const heddle::Runtime runtime;
  const heddle::Device device = runtime.device("cpu");
  const heddle::Buffer<float> x = runtime.buffer(xs), y = runtime.buffer(ys);
  heddle::KernelDefinition definition = heddle::KernelDefinition::from_file("saxpy.comp");
  const heddle::Kernel kernel = device.compile(definition);
  const heddle::Grid grid = heddle::threads(n);
  const std::vector<heddle::Argument> arguments{x, y, 2.0F, n};
};

TEST_F(ManualWithSaxpy, Devices) {
#include <api/devices.inc>
  EXPECT_EQ(configured, runtime.select().device);
  EXPECT_EQ(gpu.info().backend, "vulkan");
  EXPECT_EQ(fastest.id(), "auto");
  EXPECT_THAT(precise.info().features, testing::Contains(heddle::Feature::float64));
}

TEST_F(ManualWithSaxpy, Compiling) {
  std::filesystem::create_directory("shaders");
  std::ofstream("shaders/gain.glsl") << "layout(constant_id = 0) const float gain = 1;\n";
  definition = {"blur", R"(#version 450
#extension GL_GOOGLE_include_directive : require
#include <gain.glsl>
layout(binding = 0) buffer Y { float y[]; };
void main() { y[gl_LocalInvocationIndex] = gain * RADIUS; })"};
#include <api/compiling.inc>
  blur.launch(heddle::groups(1), {y});
  EXPECT_THAT(y.slice(63, 2).read(), ElementsAre(1.5, 10));
}

TEST_F(ManualWithSaxpy, Arguments) {
  const heddle::Kernel& saxpy = kernel;
#include <api/arguments.inc>
  EXPECT_THAT(y.read(), Each(14.5));
}

TEST_F(ManualWithSaxpy, PartsOfAGrid) {
  const heddle::Kernel& saxpy = kernel;
#include <api/parts-of-a-grid.inc>
  EXPECT_THAT(y.slice(511, 2).read(), ElementsAre(10, 12));
}

TEST_F(ManualWithSaxpy, Reports) {
  std::string source = definition.source();
  definition = {"racy", source.replace(source.find("y[i]"), 4, "y[0]")};
  testing::internal::CaptureStderr();
#include <api/reports-and-printing.inc>
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("racy:9: race"));
}

TEST_F(ManualWithSaxpy, Lambdas) {
#include <lambdas/parallel_for.inc>
  EXPECT_THAT(y.read(), Each(12));
  const int rows = 32, columns = 32;
#include <lambdas/parallel_for-2.inc>
  EXPECT_THAT(y.slice(32, 2).read(), ElementsAre(1, 2));
  EXPECT_THAT(output(), HasSubstr("#version"));
}

TEST_F(ManualWithSaxpy, Structs) {
  const auto particles = runtime.buffer(std::vector<Particle>{{{1, 2, 3}, 4}});
  heddle::parallel_for(device, {0, 1}, particles,
                       [](auto i, auto p) { p[i].mass += p[i].position.z; });
  EXPECT_EQ(particles.read()[0].mass, 7);
}

TEST_F(ManualWithSaxpy, Printing) {
#include <lambdas/printing-assertions-and-checking.inc>
  EXPECT_THAT([&] { runtime.wait_idle(); },
              testing::ThrowsMessage<heddle::Error>(HasSubstr("x is 1")));
  EXPECT_THAT(output(), HasSubstr("x = 1.000 at 5\n"));
}

TEST_F(ManualWithSaxpy, Algorithms) {
  const auto sums = runtime.buffer<float>(n), out = runtime.buffer<float>(n);
  const auto keys = runtime.buffer(std::array{2, 3, 1}),
             values = runtime.buffer(std::array{4, 5, 6});
#include <lambdas/algorithms.inc>
  EXPECT_EQ(total, n);
  EXPECT_EQ(dot, 10 * n);
  EXPECT_EQ(sums.read()[6], 7);
  EXPECT_EQ(kept, n);
  EXPECT_THAT(values.read(), ElementsAre(6, 4, 5));
}

TEST_F(ManualWithSaxpy, NativeKernels) {
#include <lambdas/native-kernels.inc>
  device.compile(saxpy).launch(grid, arguments);
  EXPECT_THAT(y.read(), Each(12));
}

TEST_F(ManualWithSaxpy, Comparing) {
  const heddle::KernelConfiguration configuration;
#include <comparing/from-c++.inc>
  EXPECT_TRUE(result.agrees());
  const heddle::Comparison of_lambda =
#include <comparing/from-c++-2.inc>
      EXPECT_EQ(of_lambda.devices().front().runs(), 4);
}

TEST_F(ManualWithSaxpy, Metrics) {
  const auto run_a_frame = [&] { kernel.launch(grid, arguments); };
  run_a_frame();
#include <metrics/metrics.inc>
  EXPECT_THAT(output(), HasSubstr("saxpy on cpu:0: 1 launches"));
#include <metrics/traces.inc>
  EXPECT_THAT(heddle::KernelDefinition::from_file("frame.json").source(), HasSubstr("saxpy"));
}

TEST_F(ManualWithSaxpy, Asio) {
  const heddle::Kernel times = compile(
      "layout(binding = 0) buffer X { float x[]; }; layout(push_constant) uniform P { float a; };",
      "x[gl_GlobalInvocationID.x] *= a;");
  asio::io_context context;
  Floats result;
  asio::co_spawn(context, scale(times, x),
                 [&](const std::exception_ptr&, Floats got) { result.swap(got); });
  context.run();
  EXPECT_EQ(result, Floats(n, 2));
}

TEST_F(ManualWithSaxpy, Graphs) {
  const heddle::Kernel advance =
      compile(R"(
layout(binding = 0) buffer F { float from[]; };
layout(binding = 1) buffer T { float to[]; };
layout(binding = 2) buffer E { uint error; };
layout(push_constant) uniform P { float dt; };)",
              "uint i = gl_GlobalInvocationID.x; to[i] = from[i] + dt; atomicAdd(error, 1);");
  const heddle::Buffer<float>&a = x, &b = y;
  const auto error = runtime.buffer<std::uint32_t>(1);
#include <orchestration/graphs.inc>
  EXPECT_THAT(a.read(), Each(testing::FloatEq(1.15F)));
  EXPECT_THAT(error.read(), ElementsAre(n));
}

TEST_F(ManualWithSaxpy, Auto) {
#include <orchestration/the-auto-device.inc>
  EXPECT_EQ(next.device, device);
}

TEST_F(ManualWithSaxpy, Groups) {
#include <scaling/several-devices.inc>
  EXPECT_EQ(total, n);
#include <scaling/shaders.inc>
  EXPECT_THAT(y.read(), Each(12));
}

}  // namespace
