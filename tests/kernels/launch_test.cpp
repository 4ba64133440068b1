// What a launch means, on every device: its size, its limits and its subgroups.
#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

using std::to_string;
using testing::Each;
using testing::ElementsAre;

HEDDLE_ON_EVERY_TARGET(Launch);

constexpr const char* count_invocations = R"(
  layout(local_size_x_id = 0, local_size_y_id = 1) in;
  layout(binding = 0) buffer Y { uint y[]; };
  void main() { atomicAdd(y[0], 1u); })";

constexpr const char* subgroup_sums = R"(
  #extension GL_KHR_shader_subgroup_arithmetic : require
  layout(local_size_x = 128) in;
  layout(binding = 0) buffer Y { uint y[]; };
  void main() {
    y[gl_LocalInvocationIndex] = 1000000u * gl_NumSubgroups + 1000u * gl_SubgroupSize + subgroupAdd(1u);
  })";

std::uint32_t subgroup_sum(std::uint32_t size) { return 1'000'000 * (128 / size) + 1001 * size; }

TEST_P(Launch, AnEmptyLaunchRunsNothing) {
  const Kernel kernel = compile(count_invocations);
  const auto y = runtime.buffer<std::uint32_t>(1);
  for (const Grid& grid : {groups(0), groups(5, 0), groups(5, 5, 0), threads(0)}) {
    kernel.launch(grid, {y}).wait();
  }
  EXPECT_THAT(y.read(), ElementsAre(0));
}

TEST_P(Launch, ThreadsRoundUpToWholeWorkgroups) {
  const auto y = runtime.buffer<std::uint32_t>(1);
  compile(count_invocations, KernelConfiguration().set_block(Dim3{5, 3}))
      .launch(threads(11, 4, 2), {y});
  EXPECT_THAT(y.read(), ElementsAre(15 * 6 * 2));
}

TEST_P(Launch, EachInvocationOfASmallOrOddWorkgroupRunsOnceWithItsOwnIds) {
  // Such shapes are where the CPU makes vectors of several workgroups.
  for (const auto& [block, grid] : {std::pair<Dim3, Dim3>{{1, 1, 1}, {4200, 2, 1}},
                                    {{3, 1, 1}, {1401, 1, 2}},
                                    {{5, 2, 1}, {67, 3, 1}},
                                    {{8, 4, 2}, {9, 2, 2}}}) {
    const Dim3 all{block.x * grid.x, block.y * grid.y, block.z * grid.z};
    const bool asks_for_group = block.z == 1;
    const Kernel kernel =
        compile(std::string(R"(
      layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
      layout(binding = 0) buffer Y { uint y[]; };
      void main() {
        uvec3 id = gl_GlobalInvocationID, all = gl_NumWorkGroups * gl_WorkGroupSize;
        y[(id.z * all.y + id.y) * all.x + id.x] += 1 + )") +
                    (asks_for_group ? "gl_LocalInvocationIndex + 100 * gl_WorkGroupID.x; }"
                                    : "gl_LocalInvocationID.y + 100 * gl_LocalInvocationID.z; }"),
                KernelConfiguration().set_block(block));
    Words expected;
    for (std::uint32_t i = 0; i < all.x * all.y * all.z; ++i) {
      const std::uint32_t x = i % all.x, y = i / all.x % all.y, z = i / all.x / all.y;
      expected.push_back(1 + (asks_for_group
                                  ? y % block.y * block.x + x % block.x + 100 * (x / block.x)
                                  : y % block.y + 100 * (z % block.z)));
    }
    expected.resize(expected.size() + 64);
    const auto y = runtime.buffer<std::uint32_t>(expected.size());
    kernel.launch(groups(grid), {y});
    EXPECT_EQ(y.read(), expected) << block.x;
  }
}

TEST_P(Launch, MoreGroupsThanOneDispatchHoldsKeepTheirIds) {
  // The push constants fill all 128 bytes that every device has, and leave a backend none.
  const Kernel kernel = compile(R"(
    layout(local_size_x = 2) in;
    layout(binding = 0) buffer Y { uint y[]; };
    layout(push_constant) uniform P { uvec3 total; uint filler[29]; };
    void main() {
      uvec3 group = gl_WorkGroupID, id = gl_GlobalInvocationID;
      if (gl_NumWorkGroups != total || id != group * gl_WorkGroupSize + gl_LocalInvocationID) return;
      uint at = (id.z * total.y + id.y) * 2u * total.x + id.x;
      y[at] += at + filler[28];
    })");
  constexpr std::uint32_t many = 65'535 + 70;
  for (const Dim3 size : {Dim3{many, 2, 1}, Dim3{2, many, 1}, Dim3{1, 2, many}}) {
    const auto y = runtime.buffer<std::uint32_t>(std::size_t{4} * many);
    kernel.launch(groups(size),
                  {{"y", y}, {"total", Words{size.x, size.y, size.z}}, {"filler", counting(29)}});
    EXPECT_TRUE(y.read() == counting(y.size(), 28)) << size.x << " x " << size.y << " x " << size.z;
  }
}

TEST_P(Launch, TooLargeAWorkgroupIsRefusedWithTheLimitAndTheDevice) {
  const DeviceInfo& info = device.info();
  const Dim3 block{info.max_workgroup_size.x,
                   info.max_workgroup_invocations / info.max_workgroup_size.x + 1};
  expect_error(ErrorCode::limit_exceeded,
               {"probe", to_string(info.max_workgroup_invocations), info.id},
               [&] { (void)compile(count_invocations, KernelConfiguration().set_block(block)); });
}

TEST_P(Launch, TooMuchSharedMemoryIsRefusedWithTheLimitAndTheDevice) {
  const std::uint32_t limit = device.info().max_shared_memory_size;
  constexpr const char* source = R"(
    layout(local_size_x = 1) in;
    layout(binding = 0) buffer Y { uint y[]; };
    shared uint slots[SLOTS];
    void main() { slots[y[0]] = 1u; barrier(); y[1] = slots[y[2]]; })";
  const auto with_bytes = [&](std::uint32_t bytes) {
    return compile(source, KernelConfiguration().define("SLOTS", to_string(bytes / 4)));
  };
  EXPECT_EQ(with_bytes(limit).shared_memory_size(), limit);
  expect_error(ErrorCode::limit_exceeded, {"shared", to_string(limit), device.id()},
               [&] { with_bytes(limit + 4); });
}

TEST_P(Launch, TooLargeABindingIsRefusedBeforeAnythingRuns) {
  const DeviceInfo& info = device.info();
  if (info.max_storage_binding_size >= info.memory_size) {
    GTEST_SKIP() << "the limit is above this machine's memory";
  }
  const auto y = runtime.buffer<std::uint32_t>(info.max_storage_binding_size / 4 + 1);
  const Kernel kernel = compile(count_invocations);
  expect_error(ErrorCode::limit_exceeded, {"y", to_string(info.max_storage_binding_size), info.id},
               [&] { kernel.launch(groups(1), {y}); });
  EXPECT_THAT(y.slice(0, 1).read(), ElementsAre(0));
}

TEST_P(Launch, AFeatureThatTheDeviceLacksIsRefusedByName) {
  expect_error(ErrorCode::unsupported, {"probe", "mage", device.id()}, [&] {
    (void)compile(R"(
      layout(local_size_x = 1) in;
      layout(binding = 0, r32f) uniform image2D canvas;
      void main() { imageStore(canvas, ivec2(0), vec4(1)); })");
  });
}

TEST_P(Launch, ASubgroupHas32LanesWhereverTheDeviceCan) {
  const Words& sizes = device.info().subgroup_sizes;
  if (GetParam().is_cpu()) {
    EXPECT_THAT(sizes, ElementsAre(4, 8, 16, 32, 64));
  }
  const std::uint32_t size =
      std::ranges::count(sizes, 32U) > 0 ? 32 : device.info().default_subgroup_size;
  const Kernel kernel = compile(subgroup_sums);
  const auto y = runtime.buffer<std::uint32_t>(128);
  kernel.launch(groups(1), {y});
  EXPECT_EQ(kernel.subgroup_size(), size);
  EXPECT_THAT(y.read(), Each(subgroup_sum(size)));
}

TEST_P(Launch, ARequiredSubgroupSizeIsGivenOrRefused) {
  for (const std::uint32_t size : {4, 8, 16, 32, 64, 128}) {
    const auto y = runtime.buffer<std::uint32_t>(128);
    const auto run = [&] {
      compile(subgroup_sums, KernelConfiguration().set_subgroup_size(size)).launch(groups(1), {y});
    };
    if (std::ranges::count(device.info().subgroup_sizes, size) == 0) {
      expect_error(ErrorCode::unsupported, {"subgroup", to_string(size), device.id()}, run);
      continue;
    }
    run();
    EXPECT_THAT(y.read(), Each(subgroup_sum(size)));
  }
}

}  // namespace
}  // namespace heddle::test
