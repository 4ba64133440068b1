#include "gpus.hpp"

namespace heddle::vulkan::gpus {
namespace {

struct Report {
  std::string_view name;
  VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  std::uint32_t api_version = VK_API_VERSION_1_3;
  std::uint32_t subgroup_size;
  VkPhysicalDeviceSubgroupSizeControlProperties subgroups;
  std::uint64_t storage_granularity;
  std::uint64_t storage_alignment;
  std::uint64_t uniform_alignment;
  std::uint32_t push_constants;
  std::uint32_t shared_memory;
  std::uint32_t invocations = 1024;
  std::uint32_t depth;
  std::uint32_t uniform_buffers;
  std::uint64_t allocation_size;
  std::uint64_t buffer_size;
  bool half = true;
  bool doubles = true;
  bool int64_atomics = true;
  bool float_atomic_add = false;
  bool narrow_push_constants = true;
  bool device_scope = true;
  VkPhysicalDeviceMemoryProperties memory;
};

Features features_of(const Report& report) {
  return {.core = {.robustBufferAccess = VK_TRUE,
                   .shaderFloat64 = report.doubles,
                   .shaderInt64 = VK_TRUE,
                   .shaderInt16 = VK_TRUE},
          .v11 = {.storageBuffer16BitAccess = VK_TRUE,
                  .storagePushConstant16 = report.narrow_push_constants},
          .v12 = {.shaderBufferInt64Atomics = report.int64_atomics,
                  .shaderFloat16 = report.half,
                  .scalarBlockLayout = VK_TRUE,
                  .timelineSemaphore = VK_TRUE,
                  .vulkanMemoryModel = VK_TRUE,
                  .vulkanMemoryModelDeviceScope = report.device_scope},
          .robustness = {.robustBufferAccess2 = VK_TRUE, .nullDescriptor = VK_TRUE},
          .subgroup_size = {.subgroupSizeControl = VK_TRUE, .computeFullSubgroups = VK_TRUE},
          .atomic_float = {.shaderBufferFloat32AtomicAdd = report.float_atomic_add}};
}

Adapter adapter_of(const Report& report) {
  Adapter adapter{.api_version = report.api_version,
                  .features = choose_features(features_of(report), true)};
  if (report.float_atomic_add) adapter.extensions = {VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME};

  // These limits differ, but each is far above what a test asks.
  constexpr std::uint32_t plenty = 1024;
  Properties& properties = adapter.properties;
  report.name.copy(properties.core.deviceName, report.name.size());
  properties.core.deviceType = report.type;
  properties.core.limits = {.maxStorageBufferRange = UINT32_MAX,
                            .maxPushConstantsSize = report.push_constants,
                            .maxPerStageDescriptorUniformBuffers = report.uniform_buffers,
                            .maxPerStageDescriptorStorageBuffers = plenty,
                            .maxPerStageResources = plenty,
                            .maxDescriptorSetUniformBuffers = plenty,
                            .maxDescriptorSetStorageBuffers = plenty,
                            .maxComputeSharedMemorySize = report.shared_memory,
                            .maxComputeWorkGroupInvocations = report.invocations,
                            .maxComputeWorkGroupSize = {report.invocations, 1024, report.depth},
                            .minUniformBufferOffsetAlignment = report.uniform_alignment,
                            .minStorageBufferOffsetAlignment = report.storage_alignment};
  properties.v11 = {.subgroupSize = report.subgroup_size,
                    .subgroupSupportedOperations = 2 * VK_SUBGROUP_FEATURE_QUAD_BIT - 1,
                    .maxPerSetDescriptors = plenty,
                    .maxMemoryAllocationSize = report.allocation_size};
  properties.v12.shaderSignedZeroInfNanPreserveFloat32 = VK_TRUE;
  properties.robustness.robustStorageBufferAccessSizeAlignment = report.storage_granularity;
  properties.subgroup_size = report.subgroups;
  properties.maintenance4.maxBufferSize = report.buffer_size;
  properties.memory = report.memory;
  return adapter;
}

VkPhysicalDeviceSubgroupSizeControlProperties sizes(
    std::uint32_t least, std::uint32_t most, std::uint32_t per_workgroup,
    VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT) {
  return {.minSubgroupSize = least,
          .maxSubgroupSize = most,
          .maxComputeWorkgroupSubgroups = per_workgroup,
          .requiredSubgroupSizeStages = stages};
}

VkPhysicalDeviceMemoryProperties nvidia_memory(std::uint64_t size) {
  return memory({size, 24 * gib, 246 * mib},
                {{0, 1}, {local, 0}, {coherent, 1}, {coherent | cached, 1}, {local | coherent, 2}});
}

VkPhysicalDeviceMemoryProperties amd_memory(std::uint64_t size) {
  return memory({size - 256 * mib, 8 * gib, 256 * mib}, {{local, 0},
                                                         {coherent, 1},
                                                         {local | coherent, 2},
                                                         {coherent | cached, 1},
                                                         {local | uncached, 0},
                                                         {coherent | uncached, 1}});
}

}  // namespace

VkPhysicalDeviceMemoryProperties memory(const std::vector<std::uint64_t>& heaps,
                                        const std::vector<VkMemoryType>& types) {
  VkPhysicalDeviceMemoryProperties table{};
  for (const std::uint64_t size : heaps) table.memoryHeaps[table.memoryHeapCount++].size = size;
  for (const VkMemoryType& type : types) table.memoryTypes[table.memoryTypeCount++] = type;
  return table;
}

Adapter gtx_660() {
  return adapter_of({.name = "GTX 660",
                     .api_version = VK_API_VERSION_1_2,
                     .subgroup_size = 32,
                     .subgroups = sizes(32, 32, 3145728),
                     .storage_granularity = 1,
                     .storage_alignment = 16,
                     .uniform_alignment = 256,
                     .push_constants = 256,
                     .shared_memory = 49152,
                     .invocations = 1536,
                     .depth = 64,
                     .uniform_buffers = 15,
                     .allocation_size = 4292870144,
                     .half = false,
                     .int64_atomics = false,
                     .device_scope = false,
                     .memory = nvidia_memory(2 * gib)});
}

Adapter rtx_2060() {
  return adapter_of({.name = "RTX 2060",
                     .subgroup_size = 32,
                     .subgroups = sizes(32, 32, 2097152),
                     .storage_granularity = 1,
                     .storage_alignment = 16,
                     .uniform_alignment = 64,
                     .push_constants = 256,
                     .shared_memory = 49152,
                     .depth = 64,
                     .uniform_buffers = 1048576,
                     .allocation_size = 4292870144,
                     .buffer_size = 1099511562240,
                     .float_atomic_add = true,
                     .memory = nvidia_memory(6 * gib)});
}

Adapter rx_580() {
  return adapter_of({.name = "RX 580",
                     .subgroup_size = 64,
                     .subgroups = sizes(64, 64, UINT32_MAX, 0),
                     .storage_granularity = 4,
                     .storage_alignment = 4,
                     .uniform_alignment = 4,
                     .push_constants = 256,
                     .shared_memory = 65536,
                     .depth = 1024,
                     .uniform_buffers = 8388606,
                     .allocation_size = 4294967292,
                     .buffer_size = 4294967292,
                     .half = false,
                     .memory = amd_memory(8 * gib)});
}

Adapter rx_6800_xt() {
  return adapter_of({.name = "RX 6800 XT",
                     .subgroup_size = 64,
                     .subgroups = sizes(32, 64, UINT32_MAX),
                     .storage_granularity = 4,
                     .storage_alignment = 4,
                     .uniform_alignment = 16,
                     .push_constants = 128,
                     .shared_memory = 32768,
                     .depth = 1024,
                     .uniform_buffers = UINT32_MAX,
                     .allocation_size = 2 * gib,
                     .buffer_size = 2 * gib,
                     .narrow_push_constants = false,
                     .memory = amd_memory(16 * gib)});
}

Adapter uhd_620() {
  return adapter_of({.name = "UHD 620",
                     .type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                     .subgroup_size = 32,
                     .subgroups = sizes(8, 32, 56),
                     .storage_granularity = 4,
                     .storage_alignment = 4,
                     .uniform_alignment = 64,
                     .push_constants = 128,
                     .shared_memory = 65536,
                     .depth = 1024,
                     .uniform_buffers = 64,
                     .allocation_size = 15538538496,
                     .buffer_size = 4 * gib,
                     .memory = memory({12 * gib}, {{local | coherent | cached, 0}})});
}

Adapter arc_a750() {
  return adapter_of(
      {.name = "Arc A750",
       .subgroup_size = 32,
       .subgroups = sizes(8, 32, 128),
       .storage_granularity = 4,
       .storage_alignment = 4,
       .uniform_alignment = 64,
       .push_constants = 128,
       .shared_memory = 65536,
       .depth = 1024,
       .uniform_buffers = 64,
       .allocation_size = 12515493888,
       .buffer_size = 4 * gib,
       .doubles = false,
       .memory = memory({8 * gib, 12 * gib},
                        {{local, 0}, {coherent | cached, 1}, {local | coherent, 0}})});
}

}  // namespace heddle::vulkan::gpus
