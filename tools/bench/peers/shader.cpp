#include "bench/peers/shader.hpp"

#include <shaderc/shaderc.hpp>
#include <spirv_cross/spirv_cross.hpp>

#include "bench/heddle_trial.hpp"

namespace heddle::bench {

Shader compile_shader(const std::string& kernel) {
  static const shaderc::Compiler compiler;
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  const auto result = compiler.CompileGlslToSpv(kernel_definition(kernel).source(),
                                                shaderc_compute_shader, kernel.c_str(), options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    throw std::runtime_error(result.GetErrorMessage());
  }
  std::vector<std::uint32_t> spirv(result.begin(), result.end());
  const spirv_cross::Compiler reflection(spirv);
  const auto side = [&](std::uint32_t axis) {
    return reflection.get_execution_mode_argument(spv::ExecutionModeLocalSize, axis);
  };
  return {std::move(spirv), {side(0), side(1), side(2)}};
}

}  // namespace heddle::bench
