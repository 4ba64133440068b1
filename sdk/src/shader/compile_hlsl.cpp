#include "compile_hlsl.hpp"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <spirv-tools/optimizer.hpp>

#include "compiler_log.hpp"
#include "workgroup.hpp"

namespace heddle::sdk::shader {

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
