#include "compiler/requirements.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <spirv-tools/libspirv.hpp>

namespace heddle::vulkan {
namespace {

struct Need {
  /// As the Vulkan specification calls it.
  std::string_view name;
  bool met = false;
};

constexpr Need nothing{.met = true};

#define HEDDLE_NEED(structure, member) (Need{#member, (structure).member != VK_FALSE})

Need subgroup_need(const Adapter& adapter, VkSubgroupFeatureFlags operations,
                   std::string_view name) {
  return {name, (adapter.properties.v11.subgroupSupportedOperations & operations) != 0};
}

Need extension_need(const Adapter& adapter, std::string_view name) {
  return {name, adapter.has_extension(name)};
}

/// Nothing for a capability that the plugin enables on no device.
std::optional<Need> capability_need(std::uint32_t capability, const Adapter& adapter) {
  const Features& has = adapter.features;
  switch (capability) {
    case spv::CapabilityMatrix:
    case spv::CapabilityShader:
    case spv::CapabilityDeviceGroup:
    case spv::CapabilityShaderNonUniform:
    // The rest of these depend on a width or a storage class, and are checked where they are used.
    case spv::CapabilityDenormPreserve:
    case spv::CapabilityDenormFlushToZero:
    case spv::CapabilitySignedZeroInfNanPreserve:
    case spv::CapabilityRoundingModeRTE:
    case spv::CapabilityRoundingModeRTZ: return nothing;
    case spv::CapabilityInt8: return HEDDLE_NEED(has.v12, shaderInt8);
    case spv::CapabilityInt16: return HEDDLE_NEED(has.core, shaderInt16);
    case spv::CapabilityInt64: return HEDDLE_NEED(has.core, shaderInt64);
    case spv::CapabilityFloat16: return HEDDLE_NEED(has.v12, shaderFloat16);
    case spv::CapabilityFloat64: return HEDDLE_NEED(has.core, shaderFloat64);
    case spv::CapabilityStorageBuffer8BitAccess:
      return HEDDLE_NEED(has.v12, storageBuffer8BitAccess);
    case spv::CapabilityUniformAndStorageBuffer8BitAccess:
      return HEDDLE_NEED(has.v12, uniformAndStorageBuffer8BitAccess);
    case spv::CapabilityStoragePushConstant8: return HEDDLE_NEED(has.v12, storagePushConstant8);
    case spv::CapabilityStorageBuffer16BitAccess:
      return HEDDLE_NEED(has.v11, storageBuffer16BitAccess);
    case spv::CapabilityUniformAndStorageBuffer16BitAccess:
      return HEDDLE_NEED(has.v11, uniformAndStorageBuffer16BitAccess);
    case spv::CapabilityStoragePushConstant16: return HEDDLE_NEED(has.v11, storagePushConstant16);
    case spv::CapabilityVariablePointers: return HEDDLE_NEED(has.v11, variablePointers);
    case spv::CapabilityVariablePointersStorageBuffer:
      return HEDDLE_NEED(has.v11, variablePointersStorageBuffer);
    case spv::CapabilityUniformBufferArrayDynamicIndexing:
      return HEDDLE_NEED(has.core, shaderUniformBufferArrayDynamicIndexing);
    case spv::CapabilityStorageBufferArrayDynamicIndexing:
      return HEDDLE_NEED(has.core, shaderStorageBufferArrayDynamicIndexing);
    case spv::CapabilityUniformBufferArrayNonUniformIndexing:
      return HEDDLE_NEED(has.v12, shaderUniformBufferArrayNonUniformIndexing);
    case spv::CapabilityStorageBufferArrayNonUniformIndexing:
      return HEDDLE_NEED(has.v12, shaderStorageBufferArrayNonUniformIndexing);
    case spv::CapabilityRuntimeDescriptorArray: return HEDDLE_NEED(has.v12, runtimeDescriptorArray);
    case spv::CapabilityVulkanMemoryModel: return HEDDLE_NEED(has.v12, vulkanMemoryModel);
    case spv::CapabilityVulkanMemoryModelDeviceScope:
      return HEDDLE_NEED(has.v12, vulkanMemoryModelDeviceScope);
    case spv::CapabilityDotProduct:
    case spv::CapabilityDotProductInputAll:
    case spv::CapabilityDotProductInput4x8Bit:
    case spv::CapabilityDotProductInput4x8BitPacked:
      return HEDDLE_NEED(has.dot_product, shaderIntegerDotProduct);
    case spv::CapabilityWorkgroupMemoryExplicitLayoutKHR:
      return HEDDLE_NEED(has.workgroup_layout, workgroupMemoryExplicitLayout);
    case spv::CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR:
      return HEDDLE_NEED(has.workgroup_layout, workgroupMemoryExplicitLayout8BitAccess);
    case spv::CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR:
      return HEDDLE_NEED(has.workgroup_layout, workgroupMemoryExplicitLayout16BitAccess);
    case spv::CapabilityInt64Atomics:
      return Need{"shaderBufferInt64Atomics",
                  has.v12.shaderBufferInt64Atomics || has.v12.shaderSharedInt64Atomics};
    case spv::CapabilityAtomicFloat32AddEXT:
    case spv::CapabilityAtomicFloat64AddEXT:
      return extension_need(adapter, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME);
    case spv::CapabilityAtomicFloat16AddEXT:
    case spv::CapabilityAtomicFloat16MinMaxEXT:
    case spv::CapabilityAtomicFloat32MinMaxEXT:
    case spv::CapabilityAtomicFloat64MinMaxEXT:
      return extension_need(adapter, VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME);
    case spv::CapabilityShaderClockKHR:
      return extension_need(adapter, VK_KHR_SHADER_CLOCK_EXTENSION_NAME);
    case spv::CapabilitySubgroupBallotKHR:
      return extension_need(adapter, VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME);
    case spv::CapabilitySubgroupVoteKHR:
      return extension_need(adapter, VK_EXT_SHADER_SUBGROUP_VOTE_EXTENSION_NAME);
    case spv::CapabilityGroupNonUniform:
      return subgroup_need(adapter, VK_SUBGROUP_FEATURE_BASIC_BIT, "basic subgroup operations");
    case spv::CapabilityGroupNonUniformVote:
      return subgroup_need(adapter, VK_SUBGROUP_FEATURE_VOTE_BIT, "subgroup votes");
    case spv::CapabilityGroupNonUniformArithmetic:
      return subgroup_need(adapter, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT, "subgroup arithmetic");
    case spv::CapabilityGroupNonUniformBallot:
      return subgroup_need(adapter, VK_SUBGROUP_FEATURE_BALLOT_BIT, "subgroup ballots");
    case spv::CapabilityGroupNonUniformShuffle:
      return subgroup_need(adapter, VK_SUBGROUP_FEATURE_SHUFFLE_BIT, "subgroup shuffles");
    case spv::CapabilityGroupNonUniformShuffleRelative:
      return subgroup_need(adapter, VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT,
                           "relative subgroup shuffles");
    case spv::CapabilityGroupNonUniformClustered:
      return subgroup_need(adapter, VK_SUBGROUP_FEATURE_CLUSTERED_BIT,
                           "clustered subgroup operations");
    case spv::CapabilityGroupNonUniformQuad:
      return subgroup_need(adapter, VK_SUBGROUP_FEATURE_QUAD_BIT, "subgroup quad operations");
    default: return std::nullopt;
  }
}

Need spirv_extension_need(std::string_view name, const Adapter& adapter) {
  if (name == "SPV_KHR_subgroup_uniform_control_flow") {
    return HEDDLE_NEED(adapter.features.uniform_control_flow, shaderSubgroupUniformControlFlow);
  }
  // Each of these is part of Vulkan 1.2, or comes with a capability that is checked.
  constexpr std::string_view accepted[] = {"SPV_EXT_descriptor_indexing",
                                           "SPV_EXT_shader_atomic_float16_add",
                                           "SPV_EXT_shader_atomic_float_add",
                                           "SPV_EXT_shader_atomic_float_min_max",
                                           "SPV_KHR_16bit_storage",
                                           "SPV_KHR_8bit_storage",
                                           "SPV_KHR_device_group",
                                           "SPV_KHR_float_controls",
                                           "SPV_KHR_integer_dot_product",
                                           "SPV_KHR_shader_ballot",
                                           "SPV_KHR_shader_clock",
                                           "SPV_KHR_storage_buffer_storage_class",
                                           "SPV_KHR_subgroup_vote",
                                           "SPV_KHR_variable_pointers",
                                           "SPV_KHR_vulkan_memory_model",
                                           "SPV_KHR_workgroup_memory_explicit_layout"};
  return {name, std::ranges::find(accepted, name) != std::end(accepted)};
}

/// Picks among three members whose names differ only in a float width.
#define HEDDLE_NEED_BY_WIDTH(width, half, wide, prefix, suffix) \
  ((width) == 16   ? HEDDLE_NEED(half, prefix##16##suffix)      \
   : (width) == 32 ? HEDDLE_NEED(wide, prefix##32##suffix)      \
                   : HEDDLE_NEED(wide, prefix##64##suffix))

Need execution_mode_need(Instruction mode, const Adapter& adapter) {
  const VkPhysicalDeviceVulkan12Properties& has = adapter.properties.v12;
  switch (mode[1]) {
    case spv::ExecutionModeDenormPreserve:
      return HEDDLE_NEED_BY_WIDTH(mode[2], has, has, shaderDenormPreserveFloat, );
    case spv::ExecutionModeDenormFlushToZero:
      return HEDDLE_NEED_BY_WIDTH(mode[2], has, has, shaderDenormFlushToZeroFloat, );
    case spv::ExecutionModeSignedZeroInfNanPreserve:
      return HEDDLE_NEED_BY_WIDTH(mode[2], has, has, shaderSignedZeroInfNanPreserveFloat, );
    case spv::ExecutionModeRoundingModeRTE:
      return HEDDLE_NEED_BY_WIDTH(mode[2], has, has, shaderRoundingModeRTEFloat, );
    case spv::ExecutionModeRoundingModeRTZ:
      return HEDDLE_NEED_BY_WIDTH(mode[2], has, has, shaderRoundingModeRTZFloat, );
    default: return nothing;
  }
}

Need atomic_need(Instruction atomic, const ModuleIndex& module, const Features& has) {
  const spv::Op opcode = atomic.opcode();
  const Instruction pointer = module.type_of(atomic[opcode == spv::OpAtomicStore ? 0 : 2]);
  const bool shared = pointer[1] == spv::StorageClassWorkgroup;
  const Instruction type = module.definition(pointer[2]);
  const std::uint32_t width = type[1];
  if (type.opcode() == spv::OpTypeInt) {
    if (width != 64) return nothing;
    return shared ? HEDDLE_NEED(has.v12, shaderSharedInt64Atomics)
                  : HEDDLE_NEED(has.v12, shaderBufferInt64Atomics);
  }
#define HEDDLE_NEED_FLOAT(wide, operation)                                                     \
  (shared ? HEDDLE_NEED_BY_WIDTH(width, has.atomic_float2, wide, shaderSharedFloat, operation) \
          : HEDDLE_NEED_BY_WIDTH(width, has.atomic_float2, wide, shaderBufferFloat, operation))
  switch (opcode) {
    case spv::OpAtomicFAddEXT: return HEDDLE_NEED_FLOAT(has.atomic_float, AtomicAdd);
    case spv::OpAtomicFMinEXT:
    case spv::OpAtomicFMaxEXT: return HEDDLE_NEED_FLOAT(has.atomic_float2, AtomicMinMax);
    default: return HEDDLE_NEED_FLOAT(has.atomic_float, Atomics);
  }
#undef HEDDLE_NEED_FLOAT
}

Need instruction_need(Instruction instruction, const ModuleIndex& module, const Adapter& adapter) {
  const Features& has = adapter.features;
  const spv::Op opcode = instruction.opcode();
  if ((opcode >= spv::OpAtomicLoad && opcode <= spv::OpAtomicXor) ||
      opcode == spv::OpAtomicFAddEXT || opcode == spv::OpAtomicFMinEXT ||
      opcode == spv::OpAtomicFMaxEXT) {
    return atomic_need(instruction, module, has);
  }
  switch (opcode) {
    case spv::OpCapability:
      if (const auto need = capability_need(instruction[0], adapter)) return *need;
      throw sdk::Error(
          HEDDLE_STATUS_UNSUPPORTED,
          fmt::format("the kernel needs SPIR-V capability {}, which the Vulkan backend "
                      "does not offer",
                      instruction[0]));
    case spv::OpExecutionMode: return execution_mode_need(instruction, adapter);
    case spv::OpExecutionModeId: return HEDDLE_NEED(has.maintenance4, maintenance4);
    case spv::OpVariable:
      if (instruction[2] != spv::StorageClassWorkgroup || instruction.operands(3).empty()) break;
      return HEDDLE_NEED(has.zero_workgroup, shaderZeroInitializeWorkgroupMemory);
    case spv::OpReadClockKHR:
      return module.constant_bits(instruction[2]) == std::uint64_t{spv::ScopeDevice}
                 ? HEDDLE_NEED(has.clock, shaderDeviceClock)
                 : HEDDLE_NEED(has.clock, shaderSubgroupClock);
    default: break;
  }
  if (opcode >= spv::OpGroupNonUniformElect && opcode <= spv::OpGroupNonUniformQuadSwap) {
    const Instruction scalar = module.scalar_of(opcode == spv::OpGroupNonUniformAllEqual
                                                    ? module.type_of(instruction[3])[0]
                                                    : instruction[0]);
    const bool extended = (scalar.opcode() == spv::OpTypeInt && scalar[1] != 32) ||
                          (scalar.opcode() == spv::OpTypeFloat && scalar[1] == 16);
    if (extended) return HEDDLE_NEED(has.v12, shaderSubgroupExtendedTypes);
  }
  return nothing;
}

#undef HEDDLE_NEED_BY_WIDTH
#undef HEDDLE_NEED

/// No capability marks scalar layout. The front end has accepted the module with it allowed, so a
/// failure without it is due to it.
bool needs_scalar_layout(const Words& module) {
  spvtools::ValidatorOptions options;
  options.SetUniformBufferStandardLayout(true);
  return !spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Validate(module.data(), module.size(), options);
}

void require(const Need& need, const Adapter& adapter) {
  if (need.met) return;
  throw sdk::Error(
      HEDDLE_STATUS_UNSUPPORTED,
      fmt::format("the kernel needs {}, which is not available on {}", need.name, adapter.name()));
}

}  // namespace

void check_features(const Words& module, const Adapter& adapter) {
  const ModuleIndex index(module);
  require({"SPIR-V 1.6, and so Vulkan 1.3",
           index.version() < spirv_1_6 || adapter.api_version >= VK_API_VERSION_1_3},
          adapter);
  // An extension's name tells the user more than the number of a capability that comes with it.
  for (const Instruction instruction : index.instructions()) {
    if (instruction.opcode() == spv::OpMemoryModel) break;
    if (instruction.opcode() != spv::OpExtension) continue;
    require(spirv_extension_need(instruction.string(0), adapter), adapter);
  }
  for (const Instruction instruction : index.instructions()) {
    require(instruction_need(instruction, index, adapter), adapter);
  }
  require({"scalarBlockLayout",
           adapter.features.v12.scalarBlockLayout != VK_FALSE || !needs_scalar_layout(module)},
          adapter);
}

void check_limit(std::uint64_t amount, std::string_view what, std::uint64_t most,
                 const Adapter& adapter) {
  if (amount <= most) return;
  throw sdk::Error(HEDDLE_STATUS_LIMIT_EXCEEDED,
                   fmt::format("the kernel needs {} {}, but the limit on {} is {}", amount, what,
                               adapter.name(), most));
}

void check_limits(const Program& program, const Adapter& adapter, std::uint32_t hidden_uniforms) {
  const auto limit = [&](std::uint64_t amount, std::string_view what, std::uint64_t most) {
    check_limit(amount, what, most, adapter);
  };
  const VkPhysicalDeviceLimits& limits = adapter.limits();
  const auto [x, y, z] = program.workgroup_size;
  limit(x, "invocations along a workgroup's x axis", limits.maxComputeWorkGroupSize[0]);
  limit(y, "invocations along a workgroup's y axis", limits.maxComputeWorkGroupSize[1]);
  limit(z, "invocations along a workgroup's z axis", limits.maxComputeWorkGroupSize[2]);
  limit(std::uint64_t{x} * y * z, "invocations in a workgroup",
        limits.maxComputeWorkGroupInvocations);
  limit(program.shared_memory_size, "bytes of shared memory", limits.maxComputeSharedMemorySize);
  limit(program.push_constant_size, "bytes of push constants", limits.maxPushConstantsSize);

  std::uint64_t storage = 0;
  std::uint64_t uniform = hidden_uniforms;
  for (const DescriptorBinding& binding : program.bindings) {
    (binding.uniform ? uniform : storage) += binding.count;
  }
  limit(
      storage, "storage buffers",
      std::min(limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers));
  limit(
      uniform,
      hidden_uniforms == 0 ? "uniform buffers"
                           : "uniform buffers, counting the one that describes this launch",
      std::min(limits.maxPerStageDescriptorUniformBuffers, limits.maxDescriptorSetUniformBuffers));
  limit(storage + uniform, "buffers",
        std::min(limits.maxPerStageResources, adapter.properties.v11.maxPerSetDescriptors));
}

bool uses_subgroups(const Words& module) {
  for (const Instruction instruction : Instructions(module)) {
    if (instruction.opcode() != spv::OpCapability) break;
    const std::uint32_t capability = instruction[0];
    if ((capability >= spv::CapabilityGroupNonUniform &&
         capability <= spv::CapabilityGroupNonUniformQuad) ||
        capability == spv::CapabilitySubgroupBallotKHR ||
        capability == spv::CapabilitySubgroupVoteKHR) {
      return true;
    }
  }
  return false;
}

}  // namespace heddle::vulkan
