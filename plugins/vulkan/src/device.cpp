#include "device.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <heddle/sdk/shader/front_end.hpp>

#include "compiler/compile.hpp"
#include "queue/queue.hpp"

namespace heddle::vulkan {
namespace {

heddle_device_kind kind_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return HEDDLE_DEVICE_CPU;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return HEDDLE_DEVICE_INTEGRATED_GPU;
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return HEDDLE_DEVICE_DISCRETE_GPU;
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return HEDDLE_DEVICE_VIRTUAL_GPU;
    default: return HEDDLE_DEVICE_OTHER;
  }
}

std::uint64_t features_of(const Adapter& adapter) {
  constexpr VkSubgroupFeatureFlags subgroup_operations =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
      VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
      VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  const Features& has = adapter.features;
  const std::pair<std::uint64_t, bool> table[] = {
      {HEDDLE_FEATURE_BOUNDS_SAFETY,
       has.robustness.robustBufferAccess2 && has.robustness.nullDescriptor},
      {HEDDLE_FEATURE_PARTIAL_DISPATCH, true},
      {HEDDLE_FEATURE_INT8, has.v12.shaderInt8 && has.v12.storageBuffer8BitAccess},
      {HEDDLE_FEATURE_INT16, has.core.shaderInt16 && has.v11.storageBuffer16BitAccess},
      {HEDDLE_FEATURE_INT64, has.core.shaderInt64},
      {HEDDLE_FEATURE_FLOAT16, has.v12.shaderFloat16 && has.v11.storageBuffer16BitAccess},
      {HEDDLE_FEATURE_FLOAT64, has.core.shaderFloat64},
      {HEDDLE_FEATURE_ATOMIC_INT64, has.v12.shaderBufferInt64Atomics},
      {HEDDLE_FEATURE_ATOMIC_FLOAT_ADD, has.atomic_float.shaderBufferFloat32AtomicAdd},
      {HEDDLE_FEATURE_SUBGROUPS, (adapter.properties.v11.subgroupSupportedOperations &
                                  subgroup_operations) == subgroup_operations}};
  std::uint64_t features = 0;
  for (const auto& [feature, present] : table) features |= present ? feature : 0;
  return features;
}

std::string identity_of(const Adapter& adapter) {
  const VkPhysicalDeviceProperties& core = adapter.properties.core;
  std::string identity =
      fmt::format("vulkan {} {:x}:{:x} {:x} {:x} {} {} {} ", sdk::shader::identity(), core.vendorID,
                  core.deviceID, core.driverVersion, core.apiVersion, adapter.name(),
                  std::string_view(adapter.properties.v12.driverInfo),
                  adapter.checks_bounds() ? "checked" : "unchecked");
  for (const std::uint8_t byte : core.pipelineCacheUUID) identity += fmt::format("{:02x}", byte);
  return identity;
}

}  // namespace

sdk::DeviceInfo describe(const Adapter& adapter) {
  const Properties& properties = adapter.properties;
  const VkPhysicalDeviceLimits& limits = adapter.limits();
  return {.kind = kind_of(properties.core.deviceType),
          .name = properties.core.deviceName,
          .driver = fmt::format("{} {}, Vulkan {}.{}", std::string_view(properties.v12.driverName),
                                std::string_view(properties.v12.driverInfo),
                                VK_API_VERSION_MAJOR(properties.core.apiVersion),
                                VK_API_VERSION_MINOR(properties.core.apiVersion)),
          .identity = identity_of(adapter),
          .languages = sdk::shader::languages(),
          .features = features_of(adapter),
          .memory_size = device_memory_size(properties),
          .max_buffer_size = max_buffer_size(properties),
          .max_storage_binding_size = limits.maxStorageBufferRange,
          .max_uniform_binding_size = limits.maxUniformBufferRange,
          .binding_alignment = static_cast<std::uint32_t>(std::max(
              limits.minStorageBufferOffsetAlignment, limits.minUniformBufferOffsetAlignment)),
          .max_push_constant_size = limits.maxPushConstantsSize,
          .max_shared_memory_size = limits.maxComputeSharedMemorySize,
          .max_workgroup_invocations = limits.maxComputeWorkGroupInvocations,
          .max_workgroup_size = std::to_array(limits.maxComputeWorkGroupSize),
          .max_group_count = std::to_array(limits.maxComputeWorkGroupCount),
          .default_subgroup_size = default_subgroup_size(adapter),
          .subgroup_sizes = subgroup_sizes(adapter)};
}

std::unique_ptr<sdk::Buffer> Device::create_buffer(std::uint64_t size, heddle_memory_kind kind) {
  return std::make_unique<Buffer>(allocator_, size, kind);
}

sdk::Translation Device::translate(const sdk::TranslateRequest& request) {
  return sdk::shader::translate(request);
}

sdk::Bytes Device::compile(const sdk::CompileRequest& request) {
  return encode(vulkan::compile(request, context_.adapter()));
}

std::unique_ptr<sdk::Kernel> Device::load(std::span<const std::byte> code) {
  return std::make_unique<Kernel>(context_, decode(code));
}

std::unique_ptr<sdk::Queue> Device::create_queue() {
  return std::make_unique<Queue>(context_, allocator_);
}

}  // namespace heddle::vulkan
