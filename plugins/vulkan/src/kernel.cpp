#include "kernel.hpp"

#include <fmt/core.h>

namespace heddle::vulkan {
namespace {

void create_layouts(const Context& context, const Program& program, Pipeline& pipeline) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::uint32_t descriptors = 0;
  const auto add = [&](bool uniform, std::uint32_t count) {
    bindings.push_back({.binding = static_cast<std::uint32_t>(bindings.size()),
                        .descriptorType = descriptor_type(uniform),
                        .descriptorCount = count,
                        .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT});
    descriptors += count;
  };
  for (const DescriptorBinding& binding : program.bindings) add(binding.uniform, binding.count);
  if (pipeline.reads_launch_block) add(true, 1);

  pipeline.pushes_descriptors =
      descriptors != 0 &&
      descriptors <= context.adapter().properties.push_descriptor.maxPushDescriptors;
  VkDescriptorSetLayoutCreateInfo set{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                      .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                                      .pBindings = bindings.data()};
  if (pipeline.pushes_descriptors) {
    set.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
  }
  const DeviceFunctions& vk = context.vk;
  pipeline.set_layout = context.create(vk.CreateDescriptorSetLayout, vk.DestroyDescriptorSetLayout,
                                       set, "create a descriptor set layout");

  const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, program.push_constant_size};
  const VkPipelineLayoutCreateInfo layout{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                          .setLayoutCount = 1,
                                          .pSetLayouts = pipeline.set_layout.address(),
                                          .pushConstantRangeCount = range.size != 0 ? 1U : 0U,
                                          .pPushConstantRanges = &range};
  pipeline.layout = context.create(vk.CreatePipelineLayout, vk.DestroyPipelineLayout, layout,
                                   "create a pipeline layout");
}

}  // namespace

Kernel::Kernel(const Context& context, Program program)
    : context_(context), program_(std::move(program)), plain_(create_pipeline({})) {}

sdk::KernelInfo Kernel::info() const {
  const bool robust = context_.adapter().features.robustness.robustBufferAccess2 != VK_FALSE;
  return {.workgroup_size = program_.workgroup_size,
          .subgroup_size = program_.subgroup.size,
          .shared_memory_size = program_.shared_memory_size,
          .plan = {{"strategy", "vulkan"},
                   {"lanes", std::to_string(program_.subgroup.size)},
                   {"bounds", !program_.check_bounds ? "unchecked"
                              : robust               ? "checked"
                                                     : "contained"},
                   {"descriptors", plain_.pushes_descriptors ? "pushed" : "pooled"}}};
}

const Pipeline& Kernel::pipeline_for(const sdk::Dispatch& dispatch) {
  const Variant variant = choose_variant(program_, context_.adapter(), dispatch);
  if (variant == Variant{}) return plain_;

  const std::lock_guard lock(variants_mutex_);
  const auto built = variants_.find(variant);
  if (built != variants_.end()) return built->second;
  return variants_.emplace(variant, create_pipeline(variant)).first->second;
}

Pipeline Kernel::create_pipeline(Variant variant) const {
  context_.check_alive("create a pipeline");
  const Words spirv = build_variant(program_, context_.adapter(), variant);
  Pipeline pipeline{.reads_launch_block = variant.reads_launch_block};
  create_layouts(context_, program_, pipeline);

  const DeviceFunctions& vk = context_.vk;
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = std::span(spirv).size_bytes(),
                                      .pCode = spirv.data()};
  const auto module = context_.create(vk.CreateShaderModule, vk.DestroyShaderModule, code,
                                      "create a shader module");

  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = program_.entry_point.c_str()},
      .layout = pipeline.layout.get()};
  if (!program_.optimise) info.flags = VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT;

  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = program_.subgroup.size};
  if (program_.subgroup.pinned) info.stage.pNext = &subgroup;
  if (program_.subgroup.full) {
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }

  const VkPipelineRobustnessCreateInfoEXT unchecked{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT,
      .storageBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT,
      .uniformBuffers = VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT};
  if (!program_.check_bounds &&
      context_.adapter().features.pipeline_robustness.pipelineRobustness != VK_FALSE) {
    info.pNext = &unchecked;
  }

  VkPipeline handle = VK_NULL_HANDLE;
  const VkResult result =
      vk.CreateComputePipelines(context_.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &handle);
  if (result == VK_ERROR_UNKNOWN || result == VK_ERROR_INITIALIZATION_FAILED) {
    throw sdk::Error(
        HEDDLE_STATUS_COMPILE_FAILED,
        fmt::format("the driver of {} could not compile the kernel, and gave no reason",
                    context_.adapter().name()));
  }
  context_.check(result, "create a pipeline");
  pipeline.handle = {context_.handle(), handle, vk.DestroyPipeline};
  return pipeline;
}

}  // namespace heddle::vulkan
