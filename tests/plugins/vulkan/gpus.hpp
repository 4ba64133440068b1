// Real GPUs, as far as the plugin's choices depend on them. Limits and features are those of each
// driver's vulkan.gpuinfo.org report, as kept in Khronos's Vulkan-Profiles. Those have no memory
// tables, so the heaps and types are modelled on what such drivers list.
#pragma once

#include "driver/adapter.hpp"

namespace heddle::vulkan::gpus {

/// NVIDIA's driver 470, the last for Kepler: Vulkan 1.2.
[[nodiscard]] Adapter gtx_660();
/// NVIDIA's driver 525.
[[nodiscard]] Adapter rtx_2060();
/// GCN, on Mesa 23.1.
[[nodiscard]] Adapter rx_580();
/// RDNA 2, on AMD's own driver.
[[nodiscard]] Adapter rx_6800_xt();
/// Integrated, on Mesa 23.1.
[[nodiscard]] Adapter uhd_620();
/// On Mesa 23.2.
[[nodiscard]] Adapter arc_a750();

inline constexpr std::uint64_t mib = 1 << 20;
inline constexpr std::uint64_t gib = 1 << 30;
inline constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
inline constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
inline constexpr VkMemoryPropertyFlags coherent = visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
inline constexpr VkMemoryPropertyFlags cached = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
inline constexpr VkMemoryPropertyFlags uncached =
    VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD | VK_MEMORY_PROPERTY_DEVICE_UNCACHED_BIT_AMD;

[[nodiscard]] VkPhysicalDeviceMemoryProperties memory(const std::vector<std::uint64_t>& heaps,
                                                      const std::vector<VkMemoryType>& types);

}  // namespace heddle::vulkan::gpus
