#pragma once

#include <memory>
#include <string>

#include <vulkan/vulkan.h>

namespace heddle::bench {

void check_vulkan(VkResult result);

template <class Handle>
using VulkanObject = std::shared_ptr<std::remove_pointer_t<Handle>>;

struct VulkanBuffer {
  VulkanObject<VkDeviceMemory> memory;
  VulkanObject<VkBuffer> buffer;
  VkDeviceSize size = 0;
  /// Null unless it is for staging.
  void* mapping = nullptr;
};

/// A device with one compute queue. It must outlive what it makes.
class VulkanDevice {
 public:
  /// The first whose name contains `name`. Throws `no_device` if there is none.
  explicit VulkanDevice(const std::string& name);

  [[nodiscard]] VkDevice handle() const { return device_.get(); }
  [[nodiscard]] const std::string& description() const { return description_; }

  template <class Info, class Handle>
  [[nodiscard]] VulkanObject<Handle> make(
      VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
      void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) const {
    Handle made{};
    check_vulkan(create(handle(), &info, nullptr, &made));
    return own(made, destroy);
  }

  template <class Handle>
  [[nodiscard]] VulkanObject<Handle> own(Handle made,
                                         void (*destroy)(VkDevice, Handle,
                                                         const VkAllocationCallbacks*)) const {
    return {made, [device = handle(), destroy](Handle old) { destroy(device, old, nullptr); }};
  }

  [[nodiscard]] VulkanBuffer make_buffer(VkDeviceSize size, bool staging) const;

  /// Begins a new command buffer, or records an old one again.
  void begin(VulkanObject<VkCommandBuffer>& commands) const;
  void submit_and_wait(VkCommandBuffer commands) const;

 private:
  VulkanObject<VkInstance> instance_;
  VulkanObject<VkDevice> device_;
  VulkanObject<VkCommandPool> pool_;
  VulkanObject<VkFence> fence_;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkPhysicalDeviceMemoryProperties memory_{};
  std::string description_;
};

}  // namespace heddle::bench
