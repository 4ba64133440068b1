// sdk/example through the host. PoCL takes a second for each kernel, so the tests share a few.
#include "host/fixture.hpp"

namespace heddle::test {
namespace {

const KernelDefinition opencl_mix("mix", R"(
__kernel void mix_in(__global const uint* source, __global uint* target, uint k) {
  target[get_global_id(0)] = 3 * target[get_global_id(0)] + source[get_global_id(0)] + k;
})",
                                  language::opencl);

class OpenclExample : public testing::Test {
 protected:
  [[nodiscard]] Runtime make_runtime() const {
    return Runtime(RuntimeOptions()
                       .set_isolated()
                       .add_plugin_path(EXAMPLE_PLUGIN)
                       .add_plugin_path(CPU_PLUGIN)
                       .set_cache_directory(folder / "cache"));
  }

  [[nodiscard]] Kernel compile(const std::string& source,
                               const KernelConfiguration& configuration = {}) const {
    return device.compile({"sample", source, language::opencl}, configuration);
  }

  void expect_refusal(ErrorCode code, const std::vector<std::string>& parts,
                      const std::string& source, const KernelConfiguration& with = {}) const {
    expect_error(code, parts, [&] { static_cast<void>(compile(source, with)); });
  }

  const Folder folder;
  const Runtime runtime = make_runtime();
  const Device device = runtime.device("opencl");
};

TEST_F(OpenclExample, PassesScalarsAndVectorsOfEveryWidthByName) {
  const Kernel kernel = compile(R"(
    typedef struct { int a, b; } Pair;
    __kernel void all(char c, __global long* out, ushort s, long l, __constant Pair* pair,
                      double d, __global int* empty, float3 v) {
      out[0] = c; out[1] = s; out[2] = l; out[3] = d; out[4] = v.x + 10 * v.y + 100 * v.z;
      out[5] = pair->b; out[6] = empty == 0;
    })");
  const auto out = runtime.buffer<std::int64_t>(7);
  kernel.launch(groups(1), {{"c", -3},
                            {"s", 60000},
                            {"l", -(1LL << 60) - 1},
                            {"d", 1e15},
                            {"v", std::array{1.0F, 2.0F, 3.0F}},
                            {"out", out},
                            {"pair", runtime.buffer(Words{4, 5})},
                            {"empty", Buffer<int>()}});
  EXPECT_THAT(out.read(), ElementsAre(-3, 60000, -(1LL << 60) - 1, 1000000000000000, 321, 5, 1));
  EXPECT_EQ(kernel.parameters().at("pair").binding->access, Access::read);
  expect_error(ErrorCode::invalid_argument, {"out", "int64"},
               [&] { static_cast<void>(kernel.bind({{"out", runtime.buffer<float>(8)}})); });
}

TEST_F(OpenclExample, SlicesStartAnywhereAndOneBufferMayBeBoundTwice) {
  const Kernel kernel = device.compile(opencl_mix);
  const std::size_t aligned = device.info().binding_alignment / sizeof(std::uint32_t);
  Words expected(3 * aligned + 8);
  for (std::uint32_t i = 0; i < expected.size(); ++i) expected[i] = i;
  const auto buffer = runtime.buffer(expected);
  for (const auto& [from, to] : {std::pair<std::size_t, std::size_t>{aligned, 2 * aligned},
                                 {1, aligned + 7},
                                 {aligned, aligned},
                                 {3, 3}}) {
    kernel.launch(threads(4), {buffer.slice(from, 4), buffer.slice(to, 4), 5});
    mix(std::span(expected).subspan(from, 4), std::span(expected).subspan(to, 4), 5);
  }
  EXPECT_EQ(buffer.read(), expected);
}

TEST_F(OpenclExample, TakesTurnsOnBuffersWithTheCpu) {
  const Kernel kernels[] = {device.compile(opencl_mix), runtime.compile({"mix", mix_source})};
  ASSERT_EQ(kernels[1].device().id(), "cpu:0");
  Words expected[] = {{1, 2, 3}, {0, 0, 0}};
  const Buffer<std::uint32_t> buffers[] = {runtime.buffer(expected[0]),
                                           runtime.buffer<std::uint32_t>(3)};
  for (std::uint32_t step = 0; step < 30; ++step) {
    const std::size_t from = step / 3 % 2;
    kernels[step % 2].launch(groups(step % 2 == 0 ? 3 : 1),
                             {buffers[from], buffers[1 - from], step});
    mix(expected[from], expected[1 - from], step);
  }
  EXPECT_EQ(buffers[0].read(), expected[0]);
  EXPECT_EQ(buffers[1].read(), expected[1]);
}

TEST_F(OpenclExample, ALocalPointerIsSizedByTheLaunch) {
  const Kernel reverse = compile(R"(
    __kernel void reverse(__global uint* x, __local uint* tile) {
      tile[get_local_id(0)] = x[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    })",
                                 KernelConfiguration().set_block({3}));
  const auto x = runtime.buffer(Words{1, 2, 3, 4, 5, 6});
  reverse.launch(groups(2).with_shared_memory(12), {x});
  EXPECT_THAT(x.read(), ElementsAre(3, 2, 1, 6, 5, 4));
  expect_error(ErrorCode::limit_exceeded, {"shared memory"}, [&] {
    reverse.launch(groups(2).with_shared_memory(device.info().max_shared_memory_size + 1), {x});
  });
  expect_error(ErrorCode::invalid_argument, {"__local"},
               [&] { reverse.launch(groups(2), {x}).wait(); });
}

TEST_F(OpenclExample, TheCacheFollowsIncludesAndDefines) {
  folder.write("parts/once.h", "\xEF\xBB\xBF#pragma once\r\n__constant uint base = 100;\r\n");
  folder.write("parts/value.h", "#include \"once.h\"\n#define VALUE 20");
  const auto definition = KernelDefinition::from_file(folder.write("sum.cl", R"(
    #include "parts/once.h"
    # include <value.h>  // #include "in a comment.h"
    #if 0
    #include "not reached.h"
    #endif
    __kernel void sum(__global uint* x) { x[0] = base + VALUE + EXTRA; })"));
  const auto expect_run = [&](const char* extra, KernelOrigin origin, std::uint32_t sum) {
    const Runtime fresh = make_runtime();
    const Kernel kernel = fresh.device("opencl").compile(
        definition,
        KernelConfiguration().add_include_path(folder / "parts").define("EXTRA", extra));
    const auto x = fresh.buffer<std::uint32_t>(1);
    kernel.launch(groups(1), {x});
    EXPECT_EQ(kernel.origin(), origin);
    EXPECT_THAT(x.read(), ElementsAre(sum));
  };
  expect_run("(1 + 2)", KernelOrigin::compiler, 123);
  expect_run("(1 + 2)", KernelOrigin::disk_cache, 123);
  folder.write("parts/value.h", "#define VALUE 50");
  expect_run("(1 + 2)", KernelOrigin::compiler, 153);
}

TEST_F(OpenclExample, ErrorsPointAtTheLineOfTheFileThatHasThem) {
  folder.write("bad.h", "// one\nint f() { return first; }\n");
  const std::string source = R"(#include <bad.h>
    #define LONG \
      1
    /* four
       five */ int g() { return second; }
    int h() { return third; }
  )";
  const auto configuration = KernelConfiguration().add_include_path(folder / "");
  expect_refusal(ErrorCode::compile_failed, {"bad.h:2:", "sample:5:", "sample:6:"}, source,
                 configuration);
  // A driver may stop at the preprocessor's errors.
  expect_refusal(ErrorCode::compile_failed, {"sample:7:", "absent.h"},
                 source + "#include \"absent.h\"", configuration);
}

TEST_F(OpenclExample, RefusesByNameWhatItCannotRun) {
  const std::string source = R"(
    typedef struct { int a; } Box;
    __kernel void boxed(Box box) {}
    __kernel void twice(__local int* first, __local int* second) {}
    __attribute__((reqd_work_group_size(2, 1, 1))) __kernel void fixed() {})";
  const auto compile_entry = [&](const char* entry) {
    return [&, entry] {
      static_cast<void>(device.compile(
          KernelDefinition("sample", source, language::opencl).set_entry_point(entry),
          KernelConfiguration().set_block({4})));
    };
  };
  expect_error(ErrorCode::compile_failed, {"several", "twice"}, compile_entry("main"));
  expect_error(ErrorCode::compile_failed, {"'other'"}, compile_entry("other"));
  expect_error(ErrorCode::unsupported, {"'box'", "Box"}, compile_entry("boxed"));
  expect_error(ErrorCode::unsupported, {"'second'"}, compile_entry("twice"));
  expect_error(ErrorCode::invalid_argument, {"contradicts"}, compile_entry("fixed"));
}

TEST_F(OpenclExample, TheProcessCanExitWithWorkInFlight) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave = [&] {
    const Kernel kernel = device.compile(opencl_mix);
    const auto x = runtime.buffer<std::uint32_t>(1 << 16);
    for (int i = 0; i < 200; ++i) kernel.launch(threads(x.size()), {x, x, i});
    // Exiting skips the fixture's destructor.
    std::filesystem::remove_all(folder / "");
    std::exit(7);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(7), "");
}

}  // namespace
}  // namespace heddle::test
