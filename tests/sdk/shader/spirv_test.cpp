// SPIR-V as a source language.
#include <algorithm>

#include "front_end_calls.hpp"

namespace heddle::sdk::shader {
namespace {

std::string replaced(std::string text, std::string_view part, std::string_view with) {
  return text.replace(text.find(part), part.size(), with);
}

TEST(Spirv, EveryVersionFrom1_0To1_6IsTaken) {
  for (std::uint32_t minor = 0; minor <= 6; ++minor) {
    EXPECT_EQ(build(spirv(assembly("", ""), minor)).workgroup_size, (Dim3{2, 3, 4}));
  }
  EXPECT_THAT(refusal(unsupported, spirv(assembly("", ""), 7)), HasSubstr("SPIR-V 1.7"));
}

TEST(Spirv, BothByteOrdersGiveTheSameModule) {
  const Source native = spirv(assembly("", ""));
  Source swapped = native;
  for (auto word = swapped.text.begin(); word != swapped.text.end(); word += 4) {
    std::reverse(word, word + 4);
  }
  EXPECT_EQ(translate(swapped).module, translate(native).module);
}

TEST(Spirv, EveryTruncationIsNamed) {
  const std::string whole = spirv(assembly("", "")).text;
  EXPECT_EQ(refusal(failed, {"", "spirv"}), "kernel: the file is empty");
  for (std::size_t size = 4; size < whole.size(); ++size) {
    EXPECT_THAT(refusal(failed, {whole.substr(0, size), "spirv"}), HasSubstr("truncated")) << size;
  }
}

TEST(Spirv, WhatIsInvalidIsRefusedWithItsReason) {
  EXPECT_THAT(refusal(failed, {"#version 450\n", "spirv"}), HasSubstr("not a SPIR-V module"));
  const Source source = spirv(assembly("%file = OpString \"a.comp\"", "%one = OpConstant %uint 1",
                                       "OpLine %file 12 0\n%sum = OpFAdd %uint %one %one"));
  EXPECT_THAT(refusal(failed, source),
              testing::StartsWith("a.comp:12: invalid SPIR-V: Expected floating"));
  EXPECT_THAT(refusal(failed, spirv(assembly("", "", "%r = OpFunctionCall %void %main"))),
              HasSubstr("recursion"));
}

TEST(Spirv, ATypeThatHoldsItselfIsRefused) {
  for (const std::string type :
       {"OpTypeVector %t 2", "OpTypeMatrix %t 2", "OpTypeArray %t %one", "OpTypeRuntimeArray %t",
        "OpTypeStruct %t", "OpTypePointer Private %t", "OpTypeFunction %t"}) {
    const Source source =
        spirv(assembly("", "%one = OpConstant %uint 1\n%t = " + type, "%value = OpUndef %t"));
    EXPECT_THAT(refusal(failed, source), HasSubstr("invalid SPIR-V")) << type;
  }
}

TEST(Spirv, AnyChangedWordGivesAKernelOrAnError) {
  const Shader shader = build(
      glsl("if (y[0] > 1) y[1] = f(p);", "uniform P { uint p; }; uint f(uint x) { return x; }"));
  std::size_t refused = 0;
  for (std::size_t index = 0; index < shader.spirv.size(); ++index) {
    std::vector<std::uint32_t> words = shader.spirv;
    ++words[index];
    try {
      build({{reinterpret_cast<const char*>(words.data()), words.size() * 4}, "spirv"});
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, shader.spirv.size() / 4);
}

TEST(Spirv, OneOfSeveralEntryPointsIsChosenByName) {
  Source source = spirv(R"(OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %a "first"
      OpEntryPoint Vertex %c "corner"
      OpEntryPoint GLCompute %b "second"
      OpExecutionMode %a LocalSize 1 1 1
      OpExecutionMode %b LocalSize 2 1 1
      %void = OpTypeVoid
      %signature = OpTypeFunction %void
      %a = OpFunction %void None %signature %1 = OpLabel OpReturn OpFunctionEnd
      %b = OpFunction %void None %signature %2 = OpLabel OpReturn OpFunctionEnd
      %c = OpFunction %void None %signature %3 = OpLabel OpReturn OpFunctionEnd)");
  EXPECT_EQ(refusal(failed, source),
            "kernel: there is no entry point 'main'; the module has 'first', 'corner', 'second'");
  source.entry_point = "corner";
  EXPECT_EQ(refusal(unsupported, source),
            "kernel: 'corner' is a vertex shader, not a compute shader");
  source.entry_point = "second";
  const Shader shader = build(source);
  EXPECT_EQ(shader.entry_point, "second");
  EXPECT_EQ(shader.workgroup_size, (Dim3{2, 1, 1}));
  EXPECT_EQ(count(shader, spv::OpFunction), 1U);
}

TEST(Spirv, LocalSizeIdBecomesALiteralSize) {
  const Source source =
      spirv(replaced(assembly("OpDecorate %x SpecId 0",
                              "%x = OpSpecConstant %uint 4\n%one = OpConstant %uint 1"),
                     "OpExecutionMode %main LocalSize 2 3 4",
                     "OpExecutionModeId %main LocalSizeId %x %one %one"),
            6);
  EXPECT_EQ(build(source).workgroup_size, (Dim3{4, 1, 1}));
  const Shader shader = build(source, {}, Dim3{16, 1, 1});
  EXPECT_EQ(shader.workgroup_size, (Dim3{16, 1, 1}));
  EXPECT_EQ(count(shader, spv::OpExecutionModeId), 0U);
}

TEST(Spirv, DecorationGroupsAndOldBufferBlocksAreUnderstood) {
  const Source source =
      spirv(assembly(R"(OpName %Block "Block"
      OpDecorate %place DescriptorSet 1
      OpDecorate %place Binding 5
      %place = OpDecorationGroup
      OpGroupDecorate %place %block
      OpDecorate %Block BufferBlock
      OpMemberDecorate %Block 0 Offset 0)",
                     R"(%Block = OpTypeStruct %uint
      %block_pointer = OpTypePointer Uniform %Block
      %pointer = OpTypePointer Uniform %uint
      %block = OpVariable %block_pointer Uniform
      %zero = OpConstant %uint 0)",
                     "%member = OpAccessChain %pointer %block %zero\nOpStore %member %zero"),
            0);
  EXPECT_THAT(bindings(source), ElementsAre("1.5 Block w"));
  EXPECT_EQ(describe(source).bindings.at(0).kind, HEDDLE_BINDING_STORAGE);
}

TEST(Spirv, AnUnknownCapabilityIsRefusedWithTheModulesExtensions) {
  const auto needing = [](std::uint32_t capability) {
    return spirv(replaced(
        assembly("", ""), "OpMemoryModel",
        fmt::format("!0x20011 !{}\nOpExtension \"SPV_X_new\"\nOpMemoryModel", capability)));
  };
  EXPECT_EQ(refusal(unsupported, needing(9999)),
            "kernel: SPIR-V capability 9999 is not supported; the module uses SPV_X_new");
  EXPECT_THAT(refusal(unsupported, needing(6022)), HasSubstr("cooperative matrices"));
}

}  // namespace
}  // namespace heddle::sdk::shader
