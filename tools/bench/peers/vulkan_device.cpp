#include "bench/peers/vulkan_device.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "bench/peers/peers.hpp"

namespace heddle::bench {
namespace {

/// Calls one of Vulkan's listing functions, for the count and then for the items.
template <class Item, class List, class... Arguments>
std::vector<Item> list_of(List list, Arguments... arguments) {
  std::uint32_t count = 0;
  list(arguments..., &count, nullptr);
  std::vector<Item> items(count);
  list(arguments..., &count, items.data());
  return items;
}

VulkanObject<VkInstance> create_instance() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  if (vkCreateInstance(&info, nullptr, &instance) != VK_SUCCESS)
    absent("there is no Vulkan driver");
  return {instance, [](VkInstance old) { vkDestroyInstance(old, nullptr); }};
}

std::string describe(VkPhysicalDevice physical) {
  VkPhysicalDeviceDriverProperties driver{.sType =
                                              VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                  .pNext = &driver};
  vkGetPhysicalDeviceProperties2(physical, &all);
  return fmt::format("{}, {}", all.properties.deviceName, driver.driverInfo);
}

/// One without graphics if there is one, as Heddle chooses.
std::uint32_t compute_family(VkPhysicalDevice physical) {
  const auto families =
      list_of<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physical);
  const auto best = std::ranges::max_element(families, {}, [](const VkQueueFamilyProperties& each) {
    return std::pair(each.queueFlags & VK_QUEUE_COMPUTE_BIT,
                     ~each.queueFlags & VK_QUEUE_GRAPHICS_BIT);
  });
  return static_cast<std::uint32_t>(best - families.begin());
}

VulkanObject<VkDevice> create_device(VkPhysicalDevice physical, std::uint32_t family) {
  const char* extension = VK_EXT_ROBUSTNESS_2_EXTENSION_NAME;
  const bool has_robustness_2 = std::ranges::any_of(
      list_of<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties, physical, nullptr),
      [&](const VkExtensionProperties& each) {
        return std::string_view(each.extensionName) == extension;
      });
  const VkPhysicalDeviceRobustness2FeaturesEXT robustness{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
      .robustBufferAccess2 = VK_TRUE};
  const VkPhysicalDeviceFeatures features{.robustBufferAccess = VK_TRUE};
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = has_robustness_2 ? &robustness : nullptr,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = has_robustness_2 ? 1U : 0U,
                                .ppEnabledExtensionNames = &extension,
                                .pEnabledFeatures = &features};
  VkDevice device = VK_NULL_HANDLE;
  check_vulkan(vkCreateDevice(physical, &info, nullptr, &device));
  return {device, [](VkDevice old) { vkDestroyDevice(old, nullptr); }};
}

}  // namespace

void check_vulkan(VkResult result) {
  if (result != VK_SUCCESS) throw std::runtime_error(fmt::format("Vulkan error {}", int{result}));
}

VulkanDevice::VulkanDevice(const std::string& name) : instance_(create_instance()) {
  const auto all = list_of<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance_.get());
  const auto found = std::ranges::find_if(
      all, [&](VkPhysicalDevice each) { return describe(each).find(name) != std::string::npos; });
  if (found == all.end()) absent("no Vulkan device is called " + name);
  description_ = describe(*found);
  vkGetPhysicalDeviceMemoryProperties(*found, &memory_);
  const std::uint32_t family = compute_family(*found);
  device_ = create_device(*found, family);
  vkGetDeviceQueue(handle(), family, 0, &queue_);
  pool_ = make(vkCreateCommandPool, vkDestroyCommandPool,
               {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                .queueFamilyIndex = family});
  fence_ = make(vkCreateFence, vkDestroyFence, {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

VulkanBuffer VulkanDevice::make_buffer(VkDeviceSize size, bool staging) const {
  VulkanBuffer made{.size = size};
  made.buffer =
      make(vkCreateBuffer, vkDestroyBuffer,
           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
            .size = size,
            .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                     VK_BUFFER_USAGE_TRANSFER_DST_BIT});
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(handle(), made.buffer.get(), &needs);
  const VkMemoryPropertyFlags wanted =
      staging ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
              : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  // Vulkan promises every buffer a type of each of the two kinds.
  std::uint32_t type = 0;
  while ((needs.memoryTypeBits >> type & 1) == 0 ||
         (memory_.memoryTypes[type].propertyFlags & wanted) != wanted) {
    ++type;
  }
  made.memory = make(vkAllocateMemory, vkFreeMemory,
                     {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                      .allocationSize = needs.size,
                      .memoryTypeIndex = type});
  check_vulkan(vkBindBufferMemory(handle(), made.buffer.get(), made.memory.get(), 0));
  if (staging) check_vulkan(vkMapMemory(handle(), made.memory.get(), 0, size, 0, &made.mapping));
  return made;
}

void VulkanDevice::begin(VulkanObject<VkCommandBuffer>& commands) const {
  if (!commands) {
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool_.get(),
                                           .commandBufferCount = 1};
    VkCommandBuffer made = VK_NULL_HANDLE;
    check_vulkan(vkAllocateCommandBuffers(handle(), &info, &made));
    commands.reset(made, [this](VkCommandBuffer old) {
      vkFreeCommandBuffers(handle(), pool_.get(), 1, &old);
    });
  }
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check_vulkan(vkBeginCommandBuffer(commands.get(), &info));
}

void VulkanDevice::submit_and_wait(VkCommandBuffer commands) const {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  VkFence fence = fence_.get();
  check_vulkan(vkQueueSubmit(queue_, 1, &info, fence));
  check_vulkan(vkWaitForFences(handle(), 1, &fence, VK_TRUE, UINT64_MAX));
  check_vulkan(vkResetFences(handle(), 1, &fence));
}

}  // namespace heddle::bench
