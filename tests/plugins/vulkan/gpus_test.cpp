// What the plugin offers, refuses and builds for real GPUs. No driver is called.
#include "gpus.hpp"

#include <gmock/gmock.h>

#include "compiler/compile.hpp"
#include "compiler/variant.hpp"
#include "device.hpp"
#include "kernels.hpp"

namespace heddle::vulkan {
namespace {

using namespace gpus;
using testing::HasSubstr;

Program compile_for(const Adapter& gpu, const std::string& body) {
  return compile({.module = translate(body).module}, gpu);
}

auto refuses(const std::string& text) {
  return testing::ThrowsMessage<sdk::Error>(HasSubstr(text));
}

TEST(Gpus, AreDescribedWithTheirOwnFeaturesAndLimits) {
  constexpr std::uint64_t varying = HEDDLE_FEATURE_FLOAT16 | HEDDLE_FEATURE_FLOAT64 |
                                    HEDDLE_FEATURE_ATOMIC_INT64 | HEDDLE_FEATURE_ATOMIC_FLOAT_ADD;
  EXPECT_EQ(describe(rtx_2060()).features & varying, varying);
  EXPECT_EQ(describe(gtx_660()).features & varying, HEDDLE_FEATURE_FLOAT64);
  EXPECT_EQ(describe(arc_a750()).features & varying,
            HEDDLE_FEATURE_FLOAT16 | HEDDLE_FEATURE_ATOMIC_INT64);

  const sdk::DeviceInfo amd = describe(rx_6800_xt());
  EXPECT_EQ(amd.kind, HEDDLE_DEVICE_DISCRETE_GPU);
  EXPECT_EQ(amd.binding_alignment, 16U);
  EXPECT_EQ(amd.memory_size, 16 * gib);
  EXPECT_EQ(amd.max_buffer_size, 2 * gib);
  EXPECT_EQ(amd.default_subgroup_size, 32U);
  EXPECT_EQ(amd.subgroup_sizes, 32U | 64U);
  EXPECT_EQ(describe(uhd_620()).kind, HEDDLE_DEVICE_INTEGRATED_GPU);
  EXPECT_EQ(describe(uhd_620()).max_buffer_size, 4 * gib);
  EXPECT_EQ(describe(rx_580()).max_buffer_size, 4 * gib - 256);
}

TEST(Gpus, ANewDriverChangesTheIdentity) {
  Adapter updated = rtx_2060();
  ++updated.properties.core.driverVersion;
  EXPECT_NE(describe(updated).identity, describe(rtx_2060()).identity);
}

TEST(Gpus, TheMemoryModelIsEnabledOnlyWithDeviceScope) {
  EXPECT_TRUE(rtx_2060().features.v12.vulkanMemoryModel);
  EXPECT_FALSE(gtx_660().features.v12.vulkanMemoryModel);
}

TEST(Gpus, UncheckedBoundsTurnOffRobustnessButKeepNullDescriptors) {
  const Features unchecked = choose_features(rtx_2060().features, false);
  EXPECT_FALSE(unchecked.core.robustBufferAccess);
  EXPECT_FALSE(unchecked.robustness.robustBufferAccess2);
  EXPECT_TRUE(unchecked.robustness.nullDescriptor);
}

TEST(Gpus, WhatOneRunsAnotherRefusesNamingTheFeatureOrLimitAndItself) {
  const auto expect = [](const std::string& source, const Adapter& able, const Adapter& unable,
                         const std::string& message) {
    EXPECT_NO_THROW(compile_for(able, source)) << source;
    EXPECT_THAT([&] { compile_for(unable, source); }, refuses(message));
  };
  expect(shader("", "y[0] = uint(double(y[1]) / 3);"), uhd_620(), arc_a750(),
         "needs shaderFloat64, which is not available on Arc A750");
  expect(shader(all_types, "y[0] = uint(float16_t(y[1]) / 3.0hf);"), rx_6800_xt(), rx_580(),
         "needs shaderFloat16, which is not available on RX 580");
  expect(shader(all_types + "layout(push_constant) uniform P { uint16_t p; };", "y[0] = p;"),
         rx_580(), rx_6800_xt(),
         "needs storagePushConstant16, which is not available on RX 6800 XT");
  expect(shader("shared uint s[12289];", "s[i] = 1;"), rx_580(), rtx_2060(),
         "needs 49156 bytes of shared memory, but the limit on RTX 2060 is 49152");
  expect(shader("", "", 1536), gtx_660(), uhd_620(), "x axis, but the limit on UHD 620 is 1024");
  expect("layout(local_size_z = 128) in; void main() {}", rx_580(), rtx_2060(),
         "128 invocations along a workgroup's z axis, but the limit on RTX 2060 is 64");
}

TEST(Gpus, AKernelThatSeesItsSubgroupPinsItTo32) {
  const std::string source =
      shader("#extension GL_KHR_shader_subgroup_basic : require", "y[i] = gl_SubgroupSize;", 64);
  EXPECT_EQ(compile_for(rx_6800_xt(), source).subgroup, (SubgroupChoice{32, true, true}));
  EXPECT_FALSE(compile_for(rx_6800_xt(), shader("", "y[i] = i;", 64)).subgroup.pinned);
}

TEST(Gpus, DoNotPayForTheGuardOnDivision) {
  const std::string source = shader("", "y[0] = y[1] / y[2];");
  Adapter software = rtx_2060();
  software.properties.core.deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU;
  EXPECT_EQ(count(compile_for(rtx_2060(), source).spirv, spv::OpSelect), 0U);
  EXPECT_EQ(count(compile_for(software, source).spirv, spv::OpSelect), 1U);
}

/// Only its address matters.
struct : sdk::Buffer {
  void* host_pointer() noexcept override { return nullptr; }
} first, second;

const std::string reads_x = "layout(binding = 1) restrict readonly buffer X { uint x[]; };";

Variant variant_for(const Adapter& gpu, const std::string& body,
                    const std::vector<sdk::Slot>& slots) {
  return choose_variant(compile_for(gpu, shader(reads_x, body)), gpu, dispatch(nullptr, slots));
}

TEST(Variants, ALengthThatTheDeviceWouldRoundComesFromTheLaunchBlock) {
  const std::vector<sdk::Slot> odd{{&first, 0, 4}, {&second, 0, 6}};
  EXPECT_TRUE(variant_for(rx_580(), "y[0] = x.length();", odd).reads_launch_block);
  EXPECT_TRUE(variant_for(arc_a750(), "y[0] = x.length();", odd).reads_launch_block);
  EXPECT_EQ(variant_for(rtx_2060(), "y[0] = x.length();", odd), Variant{});
  EXPECT_EQ(variant_for(rx_580(), "y[0] = x[0];", odd), Variant{});
}

TEST(Variants, OnlyAnOverlapThatIsWrittenIsAliased) {
  const Adapter gpu = rtx_2060();
  EXPECT_TRUE(variant_for(gpu, "y[0] = x[0];", {{&first, 0, 20}, {&first, 16, 4}}).aliased);
  EXPECT_FALSE(variant_for(gpu, "y[0] = x[0];", {{&first, 0, 16}, {&first, 16, 4}}).aliased);
  EXPECT_FALSE(variant_for(gpu, "y[0] = x[0];", {{&first, 0, 16}, {&second, 0, 16}}).aliased);
  EXPECT_FALSE(variant_for(gpu, "i = y[0] + x[0];", {{&first, 0, 4}, {&first, 0, 4}}).aliased);
}

TEST(Variants, AnAliasedOneWithdrawsEveryPromiseThatBuffersDiffer) {
  const Program program = compile_for(rtx_2060(), shader(reads_x, "y[0] = x[0];"));
  const auto restricted = [](const Words& module) {
    return count(module, spv::OpMemberDecorate, 2, spv::DecorationRestrict) +
           count(module, spv::OpDecorate, 1, spv::DecorationRestrict);
  };
  EXPECT_GT(restricted(program.spirv), 0U);
  EXPECT_EQ(count(program.spirv, spv::OpDecorate, 1, spv::DecorationAliased), 0U);
  const Words aliased = build_variant(program, rtx_2060(), {.aliased = true});
  EXPECT_EQ(restricted(aliased), 0U);
  EXPECT_EQ(count(aliased, spv::OpDecorate, 1, spv::DecorationAliased), 2U);
}

TEST(Variants, TheLaunchBlockCountsAgainstTheLimitOnUniformBuffers) {
  const Program program = compile_for(
      gtx_660(), shader("layout(binding = 1) uniform U { uint u; } us[15];", "y[0] = us[14].u;"));
  EXPECT_THAT([&] { return build_variant(program, gtx_660(), {.reads_launch_block = true}); },
              refuses("16 uniform buffers, counting the one that describes this launch"));
}

TEST(Variants, ABindingPastTheDevicesRangeIsRefused) {
  EXPECT_THAT([] { variant_for(arc_a750(), "y[0] = 1;", {{&first, 0, 4 * gib}, {}}); },
              refuses("4294967296 bytes in one binding, but the limit on Arc A750 is 4294967295"));
}

}  // namespace
}  // namespace heddle::vulkan
