#include "language.hpp"

#include <fmt/core.h>
#include <shaderc/shaderc.hpp>
#include <spirv-tools/libspirv.hpp>

namespace heddle::test {
namespace {

constexpr std::string_view glsl_start = R"(#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
)";

constexpr std::string_view module_text = R"(
  OpCapability Shader
  {}
  %glsl = OpExtInstImport "GLSL.std.450"
  OpMemoryModel Logical GLSL450
  OpEntryPoint GLCompute %main "main" %index %input %output {}
  OpExecutionMode %main LocalSize {} 1 1
  OpDecorate %index BuiltIn LocalInvocationIndex
  OpDecorate %words ArrayStride 4
  OpDecorate %word ArrayStride 4
  OpDecorate %block Block
  OpMemberDecorate %block 0 Offset 0
  OpDecorate %input DescriptorSet 0
  OpDecorate %input Binding 0
  OpDecorate %output DescriptorSet 0
  OpDecorate %output Binding 1
  {}
  %void = OpTypeVoid
  %signature = OpTypeFunction %void
  %bool = OpTypeBool
  %uint = OpTypeInt 32 0
  %int = OpTypeInt 32 1
  %float = OpTypeFloat 32
  %uint2 = OpTypeVector %uint 2
  {}
  %words = OpTypeRuntimeArray %uint
  %block = OpTypeStruct %words
  %buffer = OpTypePointer StorageBuffer %block
  %word = OpTypePointer StorageBuffer %uint
  %built_in = OpTypePointer Input %uint
  %input = OpVariable %buffer StorageBuffer
  %output = OpVariable %buffer StorageBuffer
  %index = OpVariable %built_in Input
  {}
  %main = OpFunction %void None %signature
  %start = OpLabel
  %i = OpLoad %uint %index
  %in = OpAccessChain %word %input %c0 %i
  %out = OpAccessChain %word %output %c0 %i
  %x = OpLoad %uint %in
  {}
  OpFunctionEnd
  {})";

KernelDefinition binary(const std::string& name, std::span<const std::uint32_t> words) {
  return {name, {reinterpret_cast<const char*>(words.data()), words.size_bytes()}, language::spirv};
}

/// glslang builds its tables anew whenever its last compiler has gone.
const shaderc::Compiler& compiler() {
  static const shaderc::Compiler kept;
  return kept;
}

}  // namespace

std::vector<Target> cpu_targets() {
  std::vector<Target> all = targets();
  std::erase_if(all, [](const Target& target) { return !target.is_cpu(); });
  return all;
}

KernelDefinition Language::glsl(const std::string& source) {
  return {"unoptimised", std::string(glsl_start) + source};
}

std::vector<Kernel> Language::both_forms(const std::string& source,
                                         const KernelConfiguration& configuration) const {
  const KernelDefinition plain = glsl(source);
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  options.SetOptimizationLevel(shaderc_optimization_level_performance);
  const auto optimised =
      compiler().CompileGlslToSpv(plain.source(), shaderc_compute_shader, "test", options);
  if (optimised.GetCompilationStatus() != shaderc_compilation_status_success) {
    throw std::runtime_error(optimised.GetErrorMessage());
  }
  return {device.compile(plain, configuration),
          device.compile(binary("optimised", optimised), configuration)};
}

Kernel Language::assemble(const Assembly& parts) const {
  std::string constants;
  for (int n = 0; n < 10; ++n) constants += fmt::format("%c{0} = OpConstant %uint {0}\n", n);
  const std::string text =
      fmt::format(module_text, parts.capabilities, parts.interface, parts.invocations,
                  parts.decorations, constants, parts.declarations, parts.code, parts.functions);
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  tools.SetMessageConsumer([](auto, auto, auto, const char* message) { ADD_FAILURE() << message; });
  Words words;
  tools.Assemble(text, &words);
  return device.compile(binary("assembled", words));
}

void Language::expect_words(const std::string& source, const Words& input, const Words& expected,
                            const KernelConfiguration& configuration) {
  const std::size_t extensions_end = source.find('\n', source.rfind("#extension")) + 1;
  const std::string text = source.substr(0, extensions_end) + R"(
    layout(binding = 0) readonly buffer X { uint x[]; };
    layout(binding = 1) buffer Y { uint y[]; };
    #define I gl_LocalInvocationIndex
    )" + source.substr(extensions_end);
  for (const Kernel& kernel : both_forms(text, configuration)) {
    EXPECT_THAT(run<std::uint32_t>(kernel, input, expected.size()),
                testing::ElementsAreArray(expected))
        << kernel.name();
  }
}

}  // namespace heddle::test
