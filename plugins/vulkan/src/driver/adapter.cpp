#include "driver/adapter.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "driver/instance.hpp"

namespace heddle::vulkan {
namespace {

constexpr const char* wanted_extensions[] = {
    VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME,
    VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME,
    VK_EXT_ROBUSTNESS_2_EXTENSION_NAME,
    VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME,
    VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME,
    VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME,
    VK_EXT_SHADER_SUBGROUP_VOTE_EXTENSION_NAME,
    VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME,
    VK_KHR_MAINTENANCE_4_EXTENSION_NAME,
    VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME,
    VK_KHR_SHADER_CLOCK_EXTENSION_NAME,
    VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME,
    VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME,
    VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME,
    VK_KHR_ZERO_INITIALIZE_WORKGROUP_MEMORY_EXTENSION_NAME,
};

class Chain {
 public:
  template <class Structure>
  void add(Structure& structure, VkStructureType type, bool known = true) {
    if (!known) return;
    structure.sType = type;
    structure.pNext = std::exchange(head_, &structure);
  }

  [[nodiscard]] void* head() const { return head_; }

 private:
  void* head_ = nullptr;
};

/// For an extension that became part of Vulkan 1.3.
bool has_promoted(const Adapter& adapter, std::string_view extension) {
  return adapter.api_version >= VK_API_VERSION_1_3 || adapter.has_extension(extension);
}

#define HEDDLE_TYPE(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name

void read_properties(const InstanceFunctions& vk, Adapter& adapter) {
  Properties& into = adapter.properties;
  Chain chain;
  chain.add(into.v11, HEDDLE_TYPE(VULKAN_1_1_PROPERTIES));
  chain.add(into.v12, HEDDLE_TYPE(VULKAN_1_2_PROPERTIES));
  chain.add(into.robustness, HEDDLE_TYPE(ROBUSTNESS_2_PROPERTIES_EXT),
            adapter.has_extension(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME));
  chain.add(into.subgroup_size, HEDDLE_TYPE(SUBGROUP_SIZE_CONTROL_PROPERTIES),
            has_promoted(adapter, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME));
  chain.add(into.push_descriptor, HEDDLE_TYPE(PUSH_DESCRIPTOR_PROPERTIES_KHR),
            adapter.has_extension(VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME));
  chain.add(into.maintenance4, HEDDLE_TYPE(MAINTENANCE_4_PROPERTIES),
            has_promoted(adapter, VK_KHR_MAINTENANCE_4_EXTENSION_NAME));
  VkPhysicalDeviceProperties2 all{.sType = HEDDLE_TYPE(PROPERTIES_2), .pNext = chain.head()};
  vk.GetPhysicalDeviceProperties2(adapter.handle, &all);
  vk.GetPhysicalDeviceMemoryProperties(adapter.handle, &into.memory);
}

Features read_features(const InstanceFunctions& vk, const Adapter& adapter) {
  Features offered{};
  VkPhysicalDeviceFeatures2 all{.sType = HEDDLE_TYPE(FEATURES_2), .pNext = adapter.chain(offered)};
  vk.GetPhysicalDeviceFeatures2(adapter.handle, &all);
  offered.core = all.features;
  return offered;
}

std::vector<const char*> find_extensions(const InstanceFunctions& vk, VkPhysicalDevice device) {
  std::vector<const char*> found;
  for (const VkExtensionProperties& offered :
       enumerate<VkExtensionProperties>(vk.EnumerateDeviceExtensionProperties, device, nullptr)) {
    const auto* wanted =
        std::ranges::find(wanted_extensions, std::string_view(offered.extensionName));
    if (wanted != std::end(wanted_extensions)) found.push_back(*wanted);
  }
  return found;
}

bool calibrates_clocks(const InstanceFunctions& vk, const Adapter& adapter) {
  if (!adapter.has_extension(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME)) return false;
  const auto domains =
      enumerate<VkTimeDomainEXT>(vk.GetPhysicalDeviceCalibrateableTimeDomainsEXT, adapter.handle);
  return std::ranges::count(domains, VK_TIME_DOMAIN_DEVICE_EXT) != 0 &&
         std::ranges::count(domains, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT) != 0;
}

}  // namespace

bool Adapter::has_extension(std::string_view name) const {
  return std::ranges::find(extensions, name) != extensions.end();
}

std::uint64_t Adapter::range_granularity() const {
  // Hardware that makes no promise commonly keeps sizes in 32-bit words.
  const std::uint64_t promised = properties.robustness.robustStorageBufferAccessSizeAlignment;
  return promised != 0 ? promised : 4;
}

std::uint64_t Adapter::uniform_granularity() const {
  return std::max<std::uint64_t>(16, properties.robustness.robustUniformBufferAccessSizeAlignment);
}

void* Adapter::chain(Features& into) const {
  Chain chain;
  chain.add(into.v11, HEDDLE_TYPE(VULKAN_1_1_FEATURES));
  chain.add(into.v12, HEDDLE_TYPE(VULKAN_1_2_FEATURES));
  chain.add(into.robustness, HEDDLE_TYPE(ROBUSTNESS_2_FEATURES_EXT),
            has_extension(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME));
  chain.add(into.pipeline_robustness, HEDDLE_TYPE(PIPELINE_ROBUSTNESS_FEATURES_EXT),
            has_extension(VK_EXT_PIPELINE_ROBUSTNESS_EXTENSION_NAME));
  chain.add(into.subgroup_size, HEDDLE_TYPE(SUBGROUP_SIZE_CONTROL_FEATURES),
            has_promoted(*this, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME));
  chain.add(into.atomic_float, HEDDLE_TYPE(SHADER_ATOMIC_FLOAT_FEATURES_EXT),
            has_extension(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME));
  chain.add(into.atomic_float2, HEDDLE_TYPE(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT),
            has_extension(VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME));
  chain.add(into.dot_product, HEDDLE_TYPE(SHADER_INTEGER_DOT_PRODUCT_FEATURES),
            has_promoted(*this, VK_KHR_SHADER_INTEGER_DOT_PRODUCT_EXTENSION_NAME));
  chain.add(into.zero_workgroup, HEDDLE_TYPE(ZERO_INITIALIZE_WORKGROUP_MEMORY_FEATURES),
            has_promoted(*this, VK_KHR_ZERO_INITIALIZE_WORKGROUP_MEMORY_EXTENSION_NAME));
  chain.add(into.workgroup_layout, HEDDLE_TYPE(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR),
            has_extension(VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME));
  chain.add(into.uniform_control_flow,
            HEDDLE_TYPE(SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_FEATURES_KHR),
            has_extension(VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME));
  chain.add(into.clock, HEDDLE_TYPE(SHADER_CLOCK_FEATURES_KHR),
            has_extension(VK_KHR_SHADER_CLOCK_EXTENSION_NAME));
  chain.add(into.maintenance4, HEDDLE_TYPE(MAINTENANCE_4_FEATURES),
            has_promoted(*this, VK_KHR_MAINTENANCE_4_EXTENSION_NAME));
  return chain.head();
}

#undef HEDDLE_TYPE

Features choose_features(const Features& offered, bool check_bounds) {
  Features features = offered;
  const VkPhysicalDeviceFeatures& core = offered.core;
  features.core = {
      .robustBufferAccess = check_bounds && core.robustBufferAccess,
      .shaderUniformBufferArrayDynamicIndexing = core.shaderUniformBufferArrayDynamicIndexing,
      .shaderStorageBufferArrayDynamicIndexing = core.shaderStorageBufferArrayDynamicIndexing,
      .shaderFloat64 = core.shaderFloat64,
      .shaderInt64 = core.shaderInt64,
      .shaderInt16 = core.shaderInt16};
  const VkPhysicalDeviceVulkan11Features& v11 = offered.v11;
  features.v11 = {.storageBuffer16BitAccess = v11.storageBuffer16BitAccess,
                  .uniformAndStorageBuffer16BitAccess = v11.uniformAndStorageBuffer16BitAccess,
                  .storagePushConstant16 = v11.storagePushConstant16,
                  .variablePointersStorageBuffer = v11.variablePointersStorageBuffer,
                  .variablePointers = v11.variablePointers};
  const VkPhysicalDeviceVulkan12Features& v12 = offered.v12;
  features.v12 = {
      .storageBuffer8BitAccess = v12.storageBuffer8BitAccess,
      .uniformAndStorageBuffer8BitAccess = v12.uniformAndStorageBuffer8BitAccess,
      .storagePushConstant8 = v12.storagePushConstant8,
      .shaderBufferInt64Atomics = v12.shaderBufferInt64Atomics,
      .shaderSharedInt64Atomics = v12.shaderSharedInt64Atomics,
      .shaderFloat16 = v12.shaderFloat16,
      .shaderInt8 = v12.shaderInt8,
      .shaderUniformBufferArrayNonUniformIndexing = v12.shaderUniformBufferArrayNonUniformIndexing,
      .shaderStorageBufferArrayNonUniformIndexing = v12.shaderStorageBufferArrayNonUniformIndexing,
      .runtimeDescriptorArray = v12.runtimeDescriptorArray,
      .scalarBlockLayout = v12.scalarBlockLayout,
      .uniformBufferStandardLayout = v12.uniformBufferStandardLayout,
      .shaderSubgroupExtendedTypes = v12.shaderSubgroupExtendedTypes,
      .hostQueryReset = v12.hostQueryReset,
      .timelineSemaphore = v12.timelineSemaphore,
      // Enabling the model alone would forbid the scope that every atomic in GLSL has.
      .vulkanMemoryModel = v12.vulkanMemoryModel && v12.vulkanMemoryModelDeviceScope,
      .vulkanMemoryModelDeviceScope = v12.vulkanMemoryModelDeviceScope,
      .vulkanMemoryModelAvailabilityVisibilityChains =
          v12.vulkanMemoryModelAvailabilityVisibilityChains && v12.vulkanMemoryModelDeviceScope,
      .subgroupBroadcastDynamicId = v12.subgroupBroadcastDynamicId};
  features.robustness.robustBufferAccess2 &= features.core.robustBufferAccess;
  features.robustness.robustImageAccess2 = VK_FALSE;
  return features;
}

QueueFamily choose_queue_family(std::span<const VkQueueFamilyProperties> families) {
  QueueFamily chosen;
  for (std::uint32_t index = 0; index < families.size(); ++index) {
    const VkQueueFamilyProperties& family = families[index];
    if ((family.queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) continue;
    const QueueFamily candidate{index, family.queueCount, family.timestampValidBits};
    // A long kernel on a family without graphics does not hold up the display.
    if ((family.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0) return candidate;
    if (chosen.queue_count == 0) chosen = candidate;
  }
  return chosen;
}

std::vector<Adapter> find_adapters(const Instance& instance, bool check_bounds,
                                   const sdk::Log& log) {
  const InstanceFunctions& vk = instance.vk();
  const auto devices = enumerate<VkPhysicalDevice>(vk.EnumeratePhysicalDevices, instance.handle());
  if (devices.empty()) log(HEDDLE_LOG_INFO, "no Vulkan devices: no driver found its hardware");

  std::vector<Adapter> adapters;
  for (VkPhysicalDevice device : devices) {
    Adapter adapter{.handle = device};
    vk.GetPhysicalDeviceProperties(device, &adapter.properties.core);
    adapter.api_version = std::min(adapter.properties.core.apiVersion, highest_api_version);
    adapter.queue_family = choose_queue_family(
        enumerate<VkQueueFamilyProperties>(vk.GetPhysicalDeviceQueueFamilyProperties, device));
    const bool too_old = adapter.api_version < VK_API_VERSION_1_2;
    if (too_old || adapter.queue_family.queue_count == 0) {
      log(HEDDLE_LOG_INFO,
          fmt::format("passed over {}: {}", adapter.name(),
                      too_old ? "it lacks Vulkan 1.2" : "it has no compute queue"));
      continue;
    }
    adapter.extensions = find_extensions(vk, device);
    adapter.calibrates_clocks = calibrates_clocks(vk, adapter);
    read_properties(vk, adapter);
    adapter.features = choose_features(read_features(vk, adapter), check_bounds);
    adapters.push_back(std::move(adapter));
  }
  return adapters;
}

}  // namespace heddle::vulkan
