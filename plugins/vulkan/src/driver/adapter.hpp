// What a physical device offers, as plain data. Every choice that depends on the hardware is made
// from this alone, so tests can stand in for any GPU by editing one.
#pragma once

#include <span>
#include <string>

#include <heddle/sdk/plugin.hpp>

#include "driver/api.hpp"

namespace heddle::vulkan {

class Instance;

/// The features that get enabled. A structure whose extension is absent is all zero.
struct Features {
  VkPhysicalDeviceFeatures core;
  VkPhysicalDeviceVulkan11Features v11;
  VkPhysicalDeviceVulkan12Features v12;
  VkPhysicalDeviceRobustness2FeaturesEXT robustness;
  VkPhysicalDevicePipelineRobustnessFeaturesEXT pipeline_robustness;
  VkPhysicalDeviceSubgroupSizeControlFeatures subgroup_size;
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float;
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2;
  VkPhysicalDeviceShaderIntegerDotProductFeatures dot_product;
  VkPhysicalDeviceZeroInitializeWorkgroupMemoryFeatures zero_workgroup;
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR workgroup_layout;
  VkPhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR uniform_control_flow;
  VkPhysicalDeviceShaderClockFeaturesKHR clock;
  VkPhysicalDeviceMaintenance4Features maintenance4;
};

struct Properties {
  VkPhysicalDeviceProperties core;
  VkPhysicalDeviceVulkan11Properties v11;
  VkPhysicalDeviceVulkan12Properties v12;
  VkPhysicalDeviceRobustness2PropertiesEXT robustness;
  VkPhysicalDeviceSubgroupSizeControlProperties subgroup_size;
  VkPhysicalDevicePushDescriptorPropertiesKHR push_descriptor;
  VkPhysicalDeviceMaintenance4Properties maintenance4;
  VkPhysicalDeviceMemoryProperties memory;
};

struct QueueFamily {
  std::uint32_t index = 0;
  std::uint32_t queue_count = 0;
  /// 0 where it has no timestamps.
  std::uint32_t timestamp_bits = 0;
};

struct Adapter {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  /// The lower of the device's Vulkan version and the plugin's.
  std::uint32_t api_version = 0;
  /// The device's extensions that get enabled.
  std::vector<const char*> extensions;
  Features features{};
  Properties properties{};
  QueueFamily queue_family;
  /// The driver can read the device's clock and CLOCK_MONOTONIC together.
  bool calibrates_clocks = false;

  [[nodiscard]] std::string_view name() const { return properties.core.deviceName; }
  [[nodiscard]] const VkPhysicalDeviceLimits& limits() const { return properties.core.limits; }
  [[nodiscard]] bool has_extension(std::string_view name) const;
  [[nodiscard]] bool checks_bounds() const { return features.core.robustBufferAccess != VK_FALSE; }
  [[nodiscard]] bool has_timestamps() const {
    return queue_family.timestamp_bits != 0 && limits().timestampPeriod > 0;
  }

  /// The device may round the size of a storage binding up to a multiple of this.
  [[nodiscard]] std::uint64_t range_granularity() const;

  /// The same for a uniform binding, and at least the size of a `vec4`.
  [[nodiscard]] std::uint64_t uniform_granularity() const;

  /// Links `into`, a copy of `features`, into a `pNext` chain of the structures that this device
  /// knows.
  [[nodiscard]] void* chain(Features& into) const;
};

/// Those of a device's features that kernels and queues can use. Some of the rest slow drivers
/// down.
[[nodiscard]] Features choose_features(const Features& offered, bool check_bounds);

/// The family to compute on, with a `queue_count` of 0 if there is none.
[[nodiscard]] QueueFamily choose_queue_family(std::span<const VkQueueFamilyProperties> families);

/// The devices that have Vulkan 1.2 and can compute. Logs why any other was passed over.
[[nodiscard]] std::vector<Adapter> find_adapters(const Instance& instance, bool check_bounds,
                                                 const sdk::Log& log);

}  // namespace heddle::vulkan
