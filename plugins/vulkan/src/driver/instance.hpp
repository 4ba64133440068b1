#pragma once

#include <memory>

#include <heddle/sdk/plugin.hpp>

#include "driver/api.hpp"

namespace heddle::vulkan {

/// The newest Vulkan version that the plugin uses.
inline constexpr std::uint32_t highest_api_version = VK_API_VERSION_1_3;

/// The Vulkan loader and one `VkInstance` of it.
class Instance {
 public:
  /// Gives null, and logs why, where there is no loader or no driver. With `validation`, each
  /// message of the Khronos layer goes to the log as an error, and a missing layer is thrown.
  [[nodiscard]] static std::unique_ptr<Instance> open(sdk::Log log, bool validation,
                                                      const char* loader = "libvulkan.so.1");

  Instance(sdk::Log log, bool validation, const char* loader);

  [[nodiscard]] const InstanceFunctions& vk() const noexcept { return vk_; }
  [[nodiscard]] VkInstance handle() const noexcept { return instance_.get(); }
  [[nodiscard]] bool validates() const noexcept { return validation_; }

 private:
  struct CloseLibrary {
    void operator()(void* library) const noexcept;
  };
  struct DestroyInstance {
    PFN_vkDestroyInstance destroy;
    void operator()(VkInstance instance) const noexcept { destroy(instance, nullptr); }
  };

  void open_loader(const char* file);
  void create(VkInstanceCreateInfo info);
  void create_with_validation(VkInstanceCreateInfo info);

  sdk::Log log_;
  bool validation_;
  std::unique_ptr<void, CloseLibrary> library_;
  PFN_vkGetInstanceProcAddr find_function_ = nullptr;
  InstanceFunctions vk_;
  std::unique_ptr<VkInstance_T, DestroyInstance> instance_;
  Owned<VkDebugUtilsMessengerEXT, VkInstance> messenger_;
};

}  // namespace heddle::vulkan
