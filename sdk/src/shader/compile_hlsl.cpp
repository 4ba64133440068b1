#include "compile_hlsl.hpp"

#include <fmt/core.h>
#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spirv-tools/optimizer.hpp>

#include "compiler_log.hpp"
#include "workgroup.hpp"

namespace heddle::sdk::shader {
namespace {

std::uint32_t signed_like_dividend(std::uint32_t opcode) {
  if (opcode == spv::OpSMod) return spv::OpSRem;
  return opcode == spv::OpFMod ? std::uint32_t{spv::OpFRem} : opcode;
}

/// glslang writes GLSL's operations where HLSL's differ. In HLSL a remainder has the sign of the
/// dividend, and a prefix sum or product leaves out the lane's own value.
void restore_hlsl_meaning(Words& module) {
  for (const Instruction instruction : Instructions(module)) {
    const std::span words = std::span(module).subspan(
        static_cast<std::size_t>(instruction.words().data() - module.data()));
    const spv::Op opcode = instruction.opcode();
    if (opcode == spv::OpSpecConstantOp) {
      words[3] = signed_like_dividend(words[3]);
    } else if (opcode >= spv::OpGroupNonUniformIAdd && opcode <= spv::OpGroupNonUniformFMul) {
      if (words[4] == spv::GroupOperationInclusiveScan) words[4] = spv::GroupOperationExclusiveScan;
    } else {
      words[0] = (words[0] & ~spv::OpCodeMask) | signed_like_dividend(opcode);
    }
  }
}

/// glslang leaves out an operation that it parses but cannot translate, and says so only in a log.
void refuse_omissions(std::string_view log, std::string_view text, std::string_view name) {
  constexpr std::string_view label = "Missing functionality: ";
  const std::size_t found = log.find(label);
  if (found == std::string_view::npos) return;
  std::string_view missing = log.substr(found + label.size());
  missing = missing.substr(0, missing.find('\n'));
  // The log has no name for this one.
  constexpr std::string_view compare_store = "InterlockedCompareStore";
  if (text.find(compare_store) != std::string_view::npos) missing = compare_store;
  throw Error(HEDDLE_STATUS_UNSUPPORTED,
              fmt::format("{}: glslang's HLSL lacks an operation: {}", name, missing));
}

}  // namespace

Words compile_hlsl(const std::string& text, const std::string& name,
                   const std::string& entry_point) {
  constexpr int version = 100;
  constexpr auto messages =
      static_cast<EShMessages>(EShMsgReadHlsl | EShMsgSpvRules | EShMsgVulkanRules |
                               EShMsgDebugInfo | EShMsgSuppressWarnings);
  TBuiltInResource resources = *GetDefaultResources();
  resources.maxComputeWorkGroupSizeX = any_workgroup_size;
  resources.maxComputeWorkGroupSizeY = any_workgroup_size;
  resources.maxComputeWorkGroupSizeZ = any_workgroup_size;

  glslang::TShader shader(EShLangCompute);
  const char* const text_pointer = text.c_str();
  const char* const name_pointer = name.c_str();
  shader.setStringsWithLengthsAndNames(&text_pointer, nullptr, &name_pointer, 1);
  shader.setEntryPoint(entry_point.c_str());
  shader.setEnvInput(glslang::EShSourceHlsl, EShLangCompute, glslang::EShClientVulkan, version);
  // glslang's HLSL buffers use a decoration that later versions of SPIR-V have dropped.
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
  if (!shader.parse(&resources, version, false, messages)) refuse_source(shader.getInfoLog(), name);

  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(messages)) refuse_source(program.getInfoLog(), name);

  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  options.disableOptimizer = true;
  spv::SpvBuildLogger logger;
  Words words;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), words, &logger, &options);
  refuse_omissions(logger.getAllMessages(), text, name);
  restore_hlsl_meaning(words);
  return words;
}

Words legalise_hlsl(const Module& module) {
  spvtools::Optimizer optimiser(SPV_ENV_VULKAN_1_1);
  optimiser.SetMessageConsumer([](auto...) {});
  optimiser.RegisterPass(spvtools::CreateDeadBranchElimPass())
      .RegisterPass(spvtools::CreateMergeReturnPass())
      .RegisterPass(spvtools::CreateInlineExhaustivePass())
      .RegisterPass(spvtools::CreateEliminateDeadFunctionsPass())
      .RegisterPass(spvtools::CreateFixStorageClassPass())
      .RegisterPass(spvtools::CreateScalarReplacementPass(0))
      .RegisterPass(spvtools::CreateLocalMultiStoreElimPass())
      .RegisterPass(spvtools::CreateCopyPropagateArraysPass())
      .RegisterPass(spvtools::CreateAggressiveDCEPass());
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  options.set_preserve_bindings(true);
  options.set_preserve_spec_constants(true);
  Words words;
  const bool has_run = optimiser.Run(module.words().data(), module.words().size(), &words, options);
  return has_run ? words : module.words();
}

}  // namespace heddle::sdk::shader
