#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "driver/adapter.hpp"

namespace heddle::vulkan {

/// A `VkQueue`. Devices have few, so any number of the plugin's queues may share one.
struct HardwareQueue {
  VkQueue handle = VK_NULL_HANDLE;
  std::mutex mutex;
};

/// A `VkDevice`, with all of its adapter's features enabled.
class Context {
 public:
  Context(const Instance& instance, Adapter adapter);

  [[nodiscard]] const Adapter& adapter() const noexcept { return adapter_; }
  [[nodiscard]] VkDevice handle() const noexcept { return device_.get(); }
  [[nodiscard]] bool validates() const noexcept { return validation_; }

  /// Hands out the hardware queues in turn.
  [[nodiscard]] HardwareQueue& next_queue() noexcept;

  /// Like the free function, and remembers that the device was lost.
  void check(VkResult result, std::string_view action) const;

  /// Throws once any call has found the device lost.
  void check_alive(std::string_view action) const;

  template <class Handle, class Info>
  [[nodiscard]] Owned<Handle> create(
      VkResult(VKAPI_PTR* make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
      typename Owned<Handle>::Destroy destroy, const Info& info, std::string_view action) const {
    Handle created = VK_NULL_HANDLE;
    check(make(handle(), &info, nullptr, &created), action);
    return {handle(), created, destroy};
  }

  DeviceFunctions vk;
  /// Counts the buffers and kernels that have been destroyed. While it stands still, an address
  /// names the same object.
  mutable std::atomic<std::uint64_t> destructions = 0;

 private:
  struct DestroyDevice {
    PFN_vkDestroyDevice destroy;
    void operator()(VkDevice device) const noexcept { destroy(device, nullptr); }
  };

  /// Enough to overlap an upload, two kernels and a read-back. Each costs the driver memory.
  static constexpr std::uint32_t max_queues = 4;

  Adapter adapter_;
  bool validation_;
  std::unique_ptr<VkDevice_T, DestroyDevice> device_;
  std::array<HardwareQueue, max_queues> queues_;
  std::uint32_t queue_count_;
  std::atomic<std::uint32_t> queues_given_ = 0;
  mutable std::atomic<bool> lost_ = false;
};

}  // namespace heddle::vulkan
