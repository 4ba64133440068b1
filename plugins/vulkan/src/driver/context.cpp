#include "driver/context.hpp"

#include <algorithm>

#include "driver/instance.hpp"

namespace heddle::vulkan {

Context::Context(const Instance& instance, Adapter adapter)
    : adapter_(std::move(adapter)),
      validation_(instance.validates()),
      queue_count_(std::min(adapter_.queue_family.queue_count, max_queues)) {
  std::array<float, max_queues> priorities{};
  priorities.fill(1.0F);
  const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueFamilyIndex = adapter_.queue_family.index,
                                       .queueCount = queue_count_,
                                       .pQueuePriorities = priorities.data()};
  Features features = adapter_.features;
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = adapter_.chain(features),
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queues,
      .enabledExtensionCount = static_cast<std::uint32_t>(adapter_.extensions.size()),
      .ppEnabledExtensionNames = adapter_.extensions.data(),
      .pEnabledFeatures = &features.core};
  VkDevice device = VK_NULL_HANDLE;
  check(instance.vk().CreateDevice(adapter_.handle, &info, nullptr, &device), "open the device");

#define HEDDLE_VULKAN_FIND(name) \
  vk.name = reinterpret_cast<PFN_vk##name>(instance.vk().GetDeviceProcAddr(device, "vk" #name));
  HEDDLE_VULKAN_DEVICE_FUNCTIONS(HEDDLE_VULKAN_FIND)
#undef HEDDLE_VULKAN_FIND
  device_ = {device, DestroyDevice{vk.DestroyDevice}};

  for (std::uint32_t index = 0; index < queue_count_; ++index) {
    vk.GetDeviceQueue(device, adapter_.queue_family.index, index, &queues_[index].handle);
  }
}

HardwareQueue& Context::next_queue() noexcept { return queues_[queues_given_++ % queue_count_]; }

void Context::check(VkResult result, std::string_view action) const {
  if (result == VK_ERROR_DEVICE_LOST) lost_ = true;
  vulkan::check(result, action);
}

void Context::check_alive(std::string_view action) const {
  if (lost_) fail(VK_ERROR_DEVICE_LOST, action);
}

}  // namespace heddle::vulkan
