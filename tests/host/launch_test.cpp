#include <set>

#include "host/fixture.hpp"

namespace heddle::test {
namespace {

using Launches = HostTest;

const std::string two_writers = R"(#version 450
layout(binding = 0) buffer A { uint a[]; };
layout(binding = 1) buffer B { uint b[]; };
void main() { a[1] += 1; b[0] += 10; })";

TEST_F(Launches, ThreadsRoundUpToWholeWorkgroups) {
  sdk::Dim3 grid{};
  const Kernel kernel = compile(
      cpu, "#version 450\nvoid main() {}", [&](const mock::Run& run) { grid = run.dispatch.grid; },
      KernelConfiguration().set_block({8, 4}).set_grid({5, 6, 7}));
  kernel.launch(threads(17, 4, 3)).wait();
  EXPECT_THAT(grid, ElementsAre(3, 1, 3));
  kernel.launch().wait();
  EXPECT_THAT(grid, ElementsAre(5, 6, 7));
}

TEST_F(Launches, OneWithNoGridAnywhereIsRefused) {
  expect_error(ErrorCode::invalid_argument, {"grid"}, [&] { setter(cpu).launch(); });
}

TEST_F(Launches, AnEmptyOneChecksItsArgumentsAndRunsNothing) {
  const Kernel kernel = setter(gpu);
  EXPECT_TRUE(kernel.launch(threads(5, 0), {runtime().buffer<std::uint32_t>(1), 1}).done());
  expect_error(ErrorCode::invalid_argument, {"missing"}, [&] { kernel.launch(groups(0)); });
  EXPECT_EQ(probe.submits, 0);
}

TEST_F(Launches, EmptyBuffersAndUnusedBindingsHaveEmptySlots) {
  std::vector<std::size_t> sizes;
  const Kernel kernel = compile(gpu, R"(#version 450
    layout(binding = 0) buffer A { uint a[]; };
    layout(binding = 1) buffer Unused { uint unused[]; };
    layout(binding = 2) buffer B { uint b[]; };
    void main() { a[0] = b[0]; })",
                                [&](const mock::Run& run) {
                                  for (const auto& slot : run.slots) sizes.push_back(slot.size());
                                });
  const auto buffer = runtime().buffer<std::uint32_t>(3);
  kernel.launch(groups(1), {{"a", buffer}, {"b", buffer.slice(1, 0)}}).wait();
  EXPECT_THAT(sizes, ElementsAre(12, 0, 0));
}

TEST_F(Launches, PastTheGroupLimitEachGroupRunsOnceInParts) {
  probe.devices[1].max_group_count = {4, 3, 2};
  std::multiset<sdk::Dim3> seen;
  compile(gpu, "#version 450\nvoid main() {}",
          [&](const mock::Run& run) {
            const sdk::Dispatch& part = run.dispatch;
            EXPECT_THAT(part.grid, ElementsAre(9, 3, 5));
            const auto [x, y, z] = part.group_count;
            for (std::uint32_t i = 0; i < x * y * z; ++i) {
              seen.insert({part.first_group[0] + i % x, part.first_group[1] + i / x % y,
                           part.first_group[2] + i / x / y});
            }
          })
      .launch(groups(9, 3, 5))
      .wait();
  EXPECT_EQ(seen.size(), 9U * 3 * 5);
  EXPECT_EQ(std::set(seen.begin(), seen.end()).size(), seen.size());
}

TEST_F(Launches, PassedLimitsAreNamedBeforeAnythingRuns) {
  probe.devices[1].features = 0;
  probe.devices[1].max_storage_binding_size = 100;
  probe.devices[1].max_buffer_size = 1000;
  const Kernel kernel = setter(gpu).bind({{"k", 1}});
  const auto buffer = runtime().buffer<std::uint32_t>(26);
  constexpr ErrorCode passed = ErrorCode::limit_exceeded;
  expect_error(passed, {gpu, "65536", "65535", "partial_dispatch"},
               [&] { kernel.launch(groups(65536), {buffer.slice(1)}); });
  expect_error(passed, {gpu, "'target'", "104", "100"},
               [&] { kernel.launch(groups(1), {buffer}); });
  expect_error(passed, {gpu, "1001", "1000"},
               [&] { kernel.launch(groups(1), {runtime().buffer<std::byte>(1001).slice(0, 4)}); });
  expect_error(passed, {"4294967296 threads"},
               [&] { setter(cpu).launch(threads(1ULL << 32), {buffer, 1}); });
  expect_error(passed, {"parts"}, [&] {
    setter(cpu).launch(groups(UINT32_MAX, UINT32_MAX, UINT32_MAX), {buffer, 1});
  });
  EXPECT_EQ(probe.submits, 0);
}

TEST_F(Launches, AnUnalignedSliceIsExactlyWhatTheKernelSees) {
  const auto buffer = runtime().buffer(Words{1, 2, 3, 4, 5});
  mixer(gpu).launch(groups(1), {buffer.slice(3), buffer.slice(1, 2), 0});
  EXPECT_THAT(buffer.read(), ElementsAre(1, 10, 14, 4, 5));
}

TEST_F(Launches, OneUnalignedSliceBoundTwiceStillAliases) {
  const auto buffer = runtime().buffer<std::uint32_t>(40);
  compile(gpu, two_writers, [](const mock::Run& run) {
    run.buffer(0)[16] += 1;
    run.buffer(1)[0] += 10;
  }).launch(groups(1), {buffer.slice(1, 20), buffer.slice(17)});
  EXPECT_THAT(buffer.slice(16, 3).read(), ElementsAre(0, 11, 0));
}

TEST_F(Launches, OverlappingWritersThatCannotAliasAreRefused) {
  const auto buffer = runtime().buffer<std::uint32_t>(4);
  expect_error(ErrorCode::unsupported, {gpu, "overlap", "64"},
               [&] { compile(gpu, two_writers).launch(groups(1), {buffer, buffer.slice(1)}); });
  compile(cpu, two_writers).launch(groups(1), {buffer, buffer.slice(1)}).wait();
}

TEST_F(Launches, ALanguageWithoutReflectionTakesDeclaredParametersAndSharedMemory) {
  KernelDefinition definition("raw", "", "Opaque");
  const Device device = runtime().device(gpu);
  expect_error(ErrorCode::invalid_argument, {"declare"},
               [&] { static_cast<void>(device.compile(definition)); });
  definition.declare_parameters({.bindings = {{.number = 1}, {.number = 0}}});
  expect_error(ErrorCode::invalid_argument, {"order"},
               [&] { static_cast<void>(device.compile(definition)); });

  probe.body = [](const mock::Run& run) {
    run.buffer(0)[0] = run.dispatch.dynamic_shared_memory_size;
  };
  const auto buffer = runtime().buffer<std::uint32_t>(1);
  const Kernel kernel =
      device.compile(definition.declare_parameters({.bindings = {{}}})).bind({{"0", buffer}});
  kernel.launch(groups(1).with_shared_memory(512));
  EXPECT_THAT(buffer.read(), ElementsAre(512));
  expect_error(ErrorCode::limit_exceeded, {"1025", "1024"},
               [&] { kernel.launch(groups(1).with_shared_memory(1025)); });
  expect_error(ErrorCode::invalid_argument, {"glsl"},
               [&] { setter(gpu).launch(groups(1).with_shared_memory(4), {buffer, 1}); });
}

}  // namespace
}  // namespace heddle::test
