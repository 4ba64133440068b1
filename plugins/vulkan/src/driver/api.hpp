// The Vulkan functions that the plugin calls. None is linked: all come from the loader at run time.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include <vulkan/vulkan_core.h>

// clang-format off
#define HEDDLE_VULKAN_GLOBAL_FUNCTIONS(X) \
  X(CreateInstance) X(EnumerateInstanceLayerProperties) X(EnumerateInstanceVersion)

#define HEDDLE_VULKAN_INSTANCE_FUNCTIONS(X) \
  X(DestroyInstance) X(CreateDebugUtilsMessengerEXT) X(DestroyDebugUtilsMessengerEXT) \
  X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties) \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2) \
  X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceQueueFamilyProperties) \
  X(GetPhysicalDeviceCalibrateableTimeDomainsEXT) X(CreateDevice) X(GetDeviceProcAddr)

#define HEDDLE_VULKAN_DEVICE_FUNCTIONS(X) \
  X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit) \
  X(AllocateMemory) X(FreeMemory) X(MapMemory) \
  X(FlushMappedMemoryRanges) X(InvalidateMappedMemoryRanges) \
  X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements2) X(BindBufferMemory) \
  X(CreateShaderModule) X(DestroyShaderModule) X(CreateComputePipelines) X(DestroyPipeline) \
  X(CreatePipelineLayout) X(DestroyPipelineLayout) \
  X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) \
  X(CreateDescriptorPool) X(DestroyDescriptorPool) X(ResetDescriptorPool) \
  X(AllocateDescriptorSets) X(UpdateDescriptorSets) \
  X(CreateSemaphore) X(DestroySemaphore) X(WaitSemaphores) \
  X(CreateFence) X(DestroyFence) X(WaitForFences) X(ResetFences) \
  X(CreateQueryPool) X(DestroyQueryPool) X(ResetQueryPool) X(GetQueryPoolResults) \
  X(CmdResetQueryPool) X(CmdWriteTimestamp) X(CmdCopyQueryPoolResults) \
  X(GetCalibratedTimestampsEXT) \
  X(CreateCommandPool) X(DestroyCommandPool) X(ResetCommandPool) X(AllocateCommandBuffers) \
  X(BeginCommandBuffer) X(EndCommandBuffer) \
  X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdPushDescriptorSetKHR) X(CmdPushConstants) \
  X(CmdDispatch) X(CmdDispatchIndirect) X(CmdCopyBuffer) X(CmdFillBuffer) X(CmdPipelineBarrier)
// clang-format on

namespace heddle::vulkan {

#define HEDDLE_VULKAN_MEMBER(name) PFN_vk##name name = nullptr;

struct InstanceFunctions {
  HEDDLE_VULKAN_GLOBAL_FUNCTIONS(HEDDLE_VULKAN_MEMBER)
  HEDDLE_VULKAN_INSTANCE_FUNCTIONS(HEDDLE_VULKAN_MEMBER)
};

struct DeviceFunctions {
  HEDDLE_VULKAN_DEVICE_FUNCTIONS(HEDDLE_VULKAN_MEMBER)
};

#undef HEDDLE_VULKAN_MEMBER

/// Throws the `sdk::Error` that stands for `result`. `action` completes "could not ...".
[[noreturn]] void fail(VkResult result, std::string_view action);

inline void check(VkResult result, std::string_view action) {
  if (result != VK_SUCCESS) fail(result, action);
}

/// Makes the two calls by which Vulkan gives a list.
template <class Element, class Function, class... Arguments>
[[nodiscard]] std::vector<Element> enumerate(Function function, Arguments... arguments) {
  std::uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Element> elements(count);
  function(arguments..., &count, elements.data());
  elements.resize(count);
  return elements;
}

/// Owns an object that is destroyed through its parent.
template <class Handle, class Parent = VkDevice>
class Owned {
 public:
  using Destroy = void(VKAPI_PTR*)(Parent, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(Parent parent, Handle handle, Destroy destroy)
      : parent_(parent), handle_(handle), destroy_(destroy) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(parent_, other.parent_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) destroy_(parent_, handle_, nullptr);
  }

  [[nodiscard]] Handle get() const noexcept { return handle_; }
  [[nodiscard]] const Handle* address() const noexcept { return &handle_; }

 private:
  Parent parent_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

[[nodiscard]] constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

}  // namespace heddle::vulkan
