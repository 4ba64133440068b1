#pragma once

#include <future>

#include "device.hpp"

namespace heddle::vulkan {

/// Stands between the plugin and one driver function, for as long as it lives. Make it before the
/// first queue, whose thread reads the table.
template <auto Member, class Function = std::remove_cvref_t<decltype(DeviceFunctions{}.*Member)>>
class Spy;

template <auto Member, class Result, class... Arguments>
class Spy<Member, Result (*)(Arguments...)> {
 public:
  /// `veto` runs first, and gives a result to return in place of the call, or VK_SUCCESS.
  explicit Spy(Device& device, std::function<VkResult()> veto = [] { return VK_SUCCESS; }) {
    const std::lock_guard lock(mutex_);
    veto_ = std::move(veto);
    calls_ = 0;
    real_ = std::exchange(device.context().vk.*Member, call);
  }
  ~Spy() {
    const std::lock_guard lock(mutex_);
    veto_ = nullptr;
  }

  [[nodiscard]] int calls() const { return calls_; }

 private:
  static Result call(Arguments... arguments) {
    ++calls_;
    std::unique_lock lock(mutex_);
    const auto veto = veto_;
    lock.unlock();
    if (const VkResult result = veto ? veto() : VK_SUCCESS; result != VK_SUCCESS) {
      return static_cast<Result>(result);
    }
    return real_(arguments...);
  }

  // A C function pointer has nowhere else to keep them.
  static inline std::mutex mutex_;
  static inline std::function<VkResult()> veto_;
  static inline std::atomic<int> calls_;
  static inline Result (*real_)(Arguments...);
};

/// Makes every submission seem to run until `open` is called.
class Gate {
 public:
  explicit Gate(Device& device)
      : spy_(device, [opened = promise_.get_future().share()] {
          return opened.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready
                     ? VK_SUCCESS
                     : VK_TIMEOUT;
        }) {}

  void open() { promise_.set_value(); }

 private:
  std::promise<void> promise_;
  Spy<&DeviceFunctions::WaitSemaphores> spy_;
};

}  // namespace heddle::vulkan
