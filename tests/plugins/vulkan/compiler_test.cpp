#include <bit>
#include <cmath>

#include <spirv-tools/libspirv.hpp>
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/compile.hpp"
#include "rig.hpp"

namespace heddle::vulkan {
namespace {

using testing::HasSubstr;

/// Runs on lavapipe as it is, and as a device with none of the extensions for binding buffers.
class Bindings : public Rig, public testing::WithParamInterface<bool> {
 protected:
  void SetUp() override {
    Rig::SetUp();
    if (!GetParam()) return;
    adapter.features.robustness.nullDescriptor = VK_FALSE;
    adapter.properties.robustness.robustStorageBufferAccessSizeAlignment = 4;
    adapter.properties.push_descriptor.maxPushDescriptors = 0;
  }
};

INSTANTIATE_TEST_SUITE_P(Vulkan, Bindings, testing::Bool(),
                         [](const auto& test) { return test.param ? "Bare" : "Extended"; });

TEST_P(Bindings, TakeAnySetAndNumberAndLeaveOutWhatIsUnused) {
  sdk::Kernel* sum = kernel(shader(R"(
      layout(set = 0, binding = 3) buffer Unused { uint unused[]; };
      layout(set = 9, binding = 700) readonly buffer X { uint x[]; } xs[3];
      layout(set = 30, binding = 1) uniform ByValue { uint scale; };
      layout(set = 30, binding = 2) uniform ByBuffer { uint bias; };
      layout(push_constant) uniform Push { uint extra; };)",
                                   "y[0] = scale * xs[0].x[0] + xs[2].x[1] + bias + extra;"));
  const sdk::Slot y = zeros(1);
  launch(sum, {y, {}, upload({7}), {}, upload({0, 20}), {nullptr, 16, 4}, upload({300})},
         {4000, 0, 0, 0, 10000});
  EXPECT_EQ(read(y), Values{74320});
}

TEST_P(Bindings, SeveralBlocksOnOneAreViewsOfTheSameBytes) {
  const sdk::Slot y = upload({1, 2, 3, 4});
  launch(kernel(shader("layout(binding = 0) buffer Pairs { uvec2 pairs[]; };",
                       "y[3] = 9; pairs[0] = uvec2(pairs[1].y, pairs.length());")),
         {y});
  EXPECT_EQ(read(y), (Values{9, 2, 3, 9}));
}

TEST_P(Bindings, OneBufferBoundTwiceIsOneMemory) {
  sdk::Kernel* twice = kernel(shader("layout(binding = 1) restrict buffer X { uint x[]; };",
                                     "y[0] = 1; x[0] = 2; y[1] = y[0] + 10 * gl_WorkGroupID.x;"));
  const sdk::Slot y = zeros(2);
  launch(twice, {y, zeros(2)});
  EXPECT_EQ(read(y), (Values{1, 1}));
  const std::vector<sdk::Slot> slots{y, y};
  launch(twice, slots);
  EXPECT_EQ(read(y), (Values{2, 2}));
  sdk::Dispatch part = dispatch(twice, slots);
  part.first_group = {3, 0, 0};
  part.grid = {4, 1, 1};
  run({part});
  EXPECT_EQ(read(y), (Values{2, 32}));
}

TEST_P(Bindings, LengthsAreThoseOfEmptyOddAndOffsetRanges) {
  sdk::Kernel* lengths = kernel(shader(all_types + R"(
      layout(binding = 1) readonly buffer Bytes { uint8_t b[]; } bytes[2];
      layout(binding = 2) readonly buffer Headed { uvec2 head; uvec2 rest[]; };)",
                                       "y[0] = bytes[0].b.length(); y[1] = bytes[1].b.length();"
                                       "y[2] = rest.length(); y[3] = uint(bytes[1].b[6]);"));
  const sdk::Slot y = zeros(4);
  sdk::Buffer* data = upload({0, 0, 0, 0, 0, 0x00420000, 0, 0}).buffer;
  launch(lengths, {y, {}, {data, 16, 7}, {data, 0, 28}});
  EXPECT_EQ(read(y), (Values{0, 7, 2, 0x42}));
}

TEST_P(Bindings, ManyDispatchesEachKeepTheirOwnUniforms) {
  sdk::Kernel* store =
      kernel(shader("layout(binding = 1) uniform U { uint at; uvec4 rest[15]; };", "y[at] = at;"));
  constexpr std::uint32_t launches = 600;
  const std::vector<sdk::Slot> slots{zeros(launches), {nullptr, 0, 256}};
  std::vector<Values> scalars;
  std::vector<sdk::Command> commands;
  Values expected;
  for (std::uint32_t at = 0; at < launches; ++at) {
    commands.emplace_back(dispatch(store, slots, scalars.emplace_back(64, at)));
    expected.push_back(at);
  }
  run(commands);
  EXPECT_EQ(read(slots[0]), expected);
}

TEST_P(Bindings, PartsOfAGridSeeTheIdsOfTheWhole) {
  sdk::Kernel* ids = kernel(shader(R"(
      layout(push_constant) uniform Full { uint all[32]; };
      uvec3 group() { return gl_WorkGroupID; })",
                                   R"(
      for (uint axis = 0; axis < 3; ++axis) {
        atomicMax(y[axis], group()[axis]);
        atomicMax(y[3 + axis], gl_GlobalInvocationID[axis]);
        atomicMax(y[6 + axis], gl_NumWorkGroups[axis]);
      }
      atomicAdd(y[9], all[31]);)",
                                   4));
  const std::vector<sdk::Slot> slots{zeros(10)};
  const Values ones(32, 1);
  sdk::Dispatch first = dispatch(ids, slots, ones, {3, 1, 1});
  first.grid = {200000, 70000, 9};
  sdk::Dispatch last = first;
  last.first_group = {199997, 69999, 7};
  run({first, last});
  EXPECT_EQ(read(slots[0]), (Values{199999, 69999, 7, 799999, 69999, 7, 200000, 70000, 9, 24}));
}

using Compiler = Rig;

TEST_F(Compiler, AKernelWithNoBindingsRuns) {
  launch(kernel("layout(local_size_x = 1) in; void main() {}"), {});
}

TEST_F(Compiler, PushConstantsMayEndInsideAWord) {
  const std::vector<sdk::Slot> slots{zeros(1)};
  const Values scalars{0x00050000};
  sdk::Dispatch command = dispatch(
      kernel(shader(all_types + "layout(push_constant) uniform P { uint16_t a; uint8_t b; };",
                    "y[0] = uint(b);")),
      slots, scalars);
  command.scalars = command.scalars.first(3);
  run({command});
  EXPECT_EQ(read(slots[0]), Values{5});
}

TEST_F(Compiler, OutsideABufferReadsGiveZeroAndWritesAreDropped) {
  const sdk::Slot y = upload({9, 9, 9, 9, 9, 9});
  launch(kernel(shader("layout(binding = 1) readonly buffer X { uint x[2]; };",
                       "y[i] = x[i]; y[1000000 + i] = 1;", 8)),
         {{y.buffer, 0, 16}, upload({1, 2})});
  EXPECT_EQ(read(y), (Values{1, 2, 0, 0, 9, 9}));
}

const std::string wild_indices = shader(R"(
    shared uint tile[4][2];
    uint table[3];
    layout(push_constant) uniform P { int wild; uint given[2]; };)",
                                        R"(
    uint local[2] = {5, 6};
    uvec3 v = uvec3(7, 8, 9);
    tile[wild][wild] = 1;
    table[wild] = 2;
    y[0] = tile[3][1]; y[1] = table[2]; y[2] = local[wild]; y[3] = (v + 1)[wild];
    y[4] = given[wild];)");

TEST_F(Compiler, IndicesOutsideBuffersAreClamped) {
  sdk::Kernel* wild = kernel(wild_indices);
  for (const std::uint32_t index : {100000000U, ~0U}) {
    const sdk::Slot y = zeros(5);
    launch(wild, {y}, {index, 3, 4});
    EXPECT_EQ(read(y), (Values{1, 2, 6, 10, 4}));
  }
}

TEST_F(Compiler, AnUncheckedKernelHasNoClamps) {
  EXPECT_EQ(count(decode(compile(wild_indices)).spirv, spv::OpExtInst, 3, GLSLstd450UMin), 6U);
  EXPECT_EQ(count(decode(compile(wild_indices, {.check_bounds = false})).spirv, spv::OpExtInst, 3,
                  GLSLstd450UMin),
            0U);
}

TEST_F(Compiler, DivisionNeverTrapsAndOtherLanesStayRight) {
  const sdk::Slot y = zeros(8);
  launch(kernel(shader(all_types + "layout(binding = 1) readonly buffer X { ivec2 x[]; };", R"(
      int a = x[i].x, b = x[i].y;
      i64vec2 wide = (i64vec2(a) << 32) % i64vec2(b) + (i64vec2(a) << 32) / i64vec2(b);
      int16_t narrow = int16_t(a >> 16) % int16_t(b) + int16_t(a >> 16) / int16_t(b);
      y[4 + i] = a % b + uint(a) / uint(b) + uint(wide.y) + uint(narrow);
      y[i] = a / b;)",
                       4)),
         {y, upload({7, 2, 5, 0, 0x80000000, ~0U, ~6U, ~0U})});
  const Values results = read(y);
  EXPECT_EQ(results[0], 3U);
  EXPECT_EQ(results[3], 7U);
}

TEST_F(Compiler, TanhSaturatesAndKeepsNan) {
  const std::vector<float> x{-1e30F, 90, INFINITY, 0.5F, NAN};
  const sdk::Slot y = upload_bytes(std::as_bytes(std::span(x)));
  const sdk::Slot halves = zeros(x.size());
  launch(kernel(shader(all_types + "layout(binding = 1) buffer H { float h[]; };", R"(
      float x = uintBitsToFloat(y[i]);
      y[i] = floatBitsToUint(tanh(x));
      h[i] = float(tanh(f16vec2(x)).y);)",
                       5)),
         {y, halves});
  for (const Values& bits : {read(y), read(halves)}) {
    EXPECT_EQ(std::bit_cast<float>(bits[0]), -1.0F);
    EXPECT_EQ(std::bit_cast<float>(bits[1]), 1.0F);
    EXPECT_EQ(std::bit_cast<float>(bits[2]), 1.0F);
    EXPECT_NEAR(std::bit_cast<float>(bits[3]), 0.4621F, 2e-3F);
    EXPECT_TRUE(std::isnan(std::bit_cast<float>(bits[4])));
  }
}

TEST_F(Compiler, SpecialFloatsArePreservedAtEachWidthThatTheDeviceOffers) {
  adapter.properties.v12.shaderSignedZeroInfNanPreserveFloat64 = VK_FALSE;
  const sdk::Bytes code = compile(shader("", "y[0] = uint(double(y[1]) * float(y[2]));"));
  EXPECT_EQ(count(decode(code).spirv, spv::OpExecutionMode, 1,
                  spv::ExecutionModeSignedZeroInfNanPreserve),
            1U);
}

TEST_F(Compiler, TheDevicesShaderFeaturesAreEnabled) {
  const sdk::Slot y = zeros(3);
  const sdk::Slot wide = upload({0, 0, 0, 1, 2, 3, 4, 5, 6, 0});
  launch(kernel(shader(all_types + R"(
      #extension GL_EXT_debug_printf : require
      #extension GL_EXT_null_initializer : require
      #extension GL_EXT_scalar_block_layout : require
      #extension GL_EXT_shader_atomic_float : require
      #extension GL_EXT_shader_atomic_int64 : require
      #extension GL_EXT_shader_subgroup_extended_types_int16 : require
      #extension GL_KHR_memory_scope_semantics : require
      #extension GL_KHR_shader_subgroup_arithmetic : require
      #pragma use_vulkan_memory_model
      layout(binding = 1, scalar) buffer W { uint64_t total; float sum; uvec3 packed[2]; };
      shared uint zeroed = {};)",
                       R"(
      debugPrintfEXT("%u", i);
      atomicAdd(total, 1ul << 32);
      atomicAdd(sum, 0.25);
      y[0] = subgroupAdd(uint16_t(i));
      y[1] = packed[1].x + zeroed;
      y[2] = gl_SubgroupSize;)",
                       4)),
         {y, wide});
  EXPECT_EQ(read(y), (Values{6, 4, adapter.properties.v11.subgroupSize}));
  EXPECT_EQ(read({wide.buffer, 0, 12}), (Values{0, 4, std::bit_cast<std::uint32_t>(1.0F)}));
}

TEST_F(Compiler, HlslRunsInParts) {
  sdk::Kernel* ids = kernel_in("hlsl", R"(
      RWStructuredBuffer<uint> y : register(u0);
      [numthreads(2, 1, 1)] void main(uint3 id : SV_DispatchThreadID, uint3 group : SV_GroupID) {
        y[id.x & 1] = 1000 * group.x + id.x;
      })");
  const std::vector<sdk::Slot> slots{zeros(2)};
  sdk::Dispatch part = dispatch(ids, slots);
  part.first_group = {7, 0, 0};
  part.grid = {8, 1, 1};
  run({part});
  EXPECT_EQ(read(slots[0]), (Values{7014, 7015}));
}

TEST_F(Compiler, StructsWithDifferentNamesCanBeCopiedLogically) {
  Words module;
  ASSERT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_2)
                  .Assemble(R"(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %main "main" %y
      OpExecutionMode %main LocalSize 1 1 1
      OpName %Plain "Plain"
      OpName %LaidOut "LaidOut"
      OpMemberDecorate %LaidOut 0 Offset 0
      OpDecorate %Block Block
      OpMemberDecorate %Block 0 Offset 0
      OpDecorate %y DescriptorSet 0
      OpDecorate %y Binding 0
      %void = OpTypeVoid
      %function = OpTypeFunction %void
      %uint = OpTypeInt 32 0
      %Plain = OpTypeStruct %uint
      %LaidOut = OpTypeStruct %uint
      %Block = OpTypeStruct %LaidOut
      %pointer = OpTypePointer StorageBuffer %Block
      %y = OpVariable %pointer StorageBuffer
      %seven = OpConstant %uint 7
      %plain = OpConstantComposite %Plain %seven
      %main = OpFunction %void None %function
      %entry = OpLabel
      %copy = OpCopyLogical %LaidOut %plain
      %whole = OpCompositeConstruct %Block %copy
      OpStore %y %whole
      OpReturn
      OpFunctionEnd)",
                            &module));
  const sdk::Slot y = zeros(1);
  launch(kernel_in("spirv", {reinterpret_cast<const char*>(module.data()), 4 * module.size()}),
         {y});
  EXPECT_EQ(read(y), Values{7});
}

TEST_F(Compiler, AKernelReportsTheSizesThatItGot) {
  const std::uint32_t native = adapter.properties.v11.subgroupSize;
  const sdk::KernelInfo info =
      kernel("layout(local_size_x_id = 0) in; shared uint s[10]; void main() { s[0] = 1; }",
             {.block = sdk::Dim3{512, 1, 1},
              .subgroup_size = native,
              .optimisation = HEDDLE_OPTIMISE_NONE})
          ->info();
  EXPECT_EQ(info.workgroup_size, (sdk::Dim3{512, 1, 1}));
  EXPECT_EQ(info.subgroup_size, native);
  EXPECT_EQ(info.shared_memory_size, 40U);
  EXPECT_EQ(sdk::find(info.plan, "bounds"), "checked");
}

TEST_F(Compiler, AMissingFeatureIsRefusedByName) {
  adapter.features.core.shaderFloat64 = VK_FALSE;
  adapter.features.v12.scalarBlockLayout = VK_FALSE;
  adapter.features.v12.shaderSharedInt64Atomics = VK_FALSE;
  adapter.features.v12.shaderSubgroupExtendedTypes = VK_FALSE;
  adapter.features.atomic_float.shaderBufferFloat32AtomicAdd = VK_FALSE;
  adapter.features.zero_workgroup.shaderZeroInitializeWorkgroupMemory = VK_FALSE;
  adapter.properties.v11.subgroupSupportedOperations &= ~VK_SUBGROUP_FEATURE_VOTE_BIT;
  const auto expect_refused = [&](const std::string& extension, const std::string& declarations,
                                  const std::string& body, const std::string& feature) {
    const std::string header = all_types + "#extension " + extension + " : require\n";
    EXPECT_THAT(refusal(shader(header + declarations, body), HEDDLE_STATUS_UNSUPPORTED),
                HasSubstr("needs " + feature + ", which is not available on llvmpipe"));
  };
  expect_refused("GL_ARB_gpu_shader_fp64", "", "y[0] = uint(double(y[1]) / 3);", "shaderFloat64");
  expect_refused("GL_EXT_scalar_block_layout",
                 "layout(binding = 1, scalar) buffer V { uvec3 v[]; };", "y[0] = v[1].x;",
                 "scalarBlockLayout");
  expect_refused("GL_EXT_shader_atomic_int64", "shared uint64_t s;", "atomicAdd(s, 1ul);",
                 "shaderSharedInt64Atomics");
  expect_refused("GL_EXT_shader_atomic_float", "layout(binding = 1) buffer F { float f; };",
                 "atomicAdd(f, 1.0);", "shaderBufferFloat32AtomicAdd");
  expect_refused("GL_EXT_null_initializer", "shared uint s = {};", "y[0] = s;",
                 "shaderZeroInitializeWorkgroupMemory");
  expect_refused("GL_KHR_shader_subgroup_vote", "", "y[0] = uint(subgroupAny(i > 0));",
                 "subgroup votes");
  expect_refused("GL_KHR_shader_subgroup_arithmetic",
                 "#extension GL_EXT_shader_subgroup_extended_types_int8 : require",
                 "y[0] = subgroupAdd(uint8_t(i));", "shaderSubgroupExtendedTypes");
  EXPECT_FALSE(compile(shader("", "y[0] = 1;")).empty());
}

TEST_F(Compiler, AKernelPastALimitIsRefusedWithTheLimit) {
  adapter.properties.core.limits.maxComputeWorkGroupInvocations = 128;
  adapter.properties.core.limits.maxComputeSharedMemorySize = 16384;
  adapter.properties.core.limits.maxPushConstantsSize = 128;
  adapter.properties.core.limits.maxPerStageDescriptorStorageBuffers = 4;
  const auto expect_refused = [&](const std::string& source, const std::string& need,
                                  const std::string& limit) {
    EXPECT_THAT(refusal(source, HEDDLE_STATUS_LIMIT_EXCEEDED),
                testing::AllOf(HasSubstr(need), testing::EndsWith(" is " + limit)));
  };
  expect_refused(shader("", "", 129), "129 invocations in a workgroup", "128");
  expect_refused(shader("shared uint s[4097];", "s[i] = 1;"), "16388 bytes of shared", "16384");
  expect_refused(shader("layout(push_constant) uniform P { uint p[33]; };", "y[0] = p[i];"),
                 "132 bytes of push constants", "128");
  const std::string four = "layout(binding = 1) buffer X { uint x; } xs[4];";
  expect_refused(shader(four, "y[0] = xs[0].x;"), "5 storage buffers", "4");
  EXPECT_FALSE(compile(shader(four, "y[0] = 1;")).empty());
  EXPECT_THAT(refusal(shader("", ""), HEDDLE_STATUS_UNSUPPORTED, {.subgroup_size = 128}),
              HasSubstr("subgroup size of 128"));
}

TEST_F(Compiler, TruncatedCodeIsRefused) {
  const sdk::Bytes code = compile(shader("", "y[0] = 1;"));
  EXPECT_EQ(error_of([&] { device().load(std::span(code).first(code.size() - 1)); }).status(),
            HEDDLE_STATUS_INVALID_ARGUMENT);
}

}  // namespace
}  // namespace heddle::vulkan
