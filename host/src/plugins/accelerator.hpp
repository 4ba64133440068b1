#pragma once

#include <atomic>
#include <mutex>

#include <heddle/abi/extensions/host_memory.h>
#include <heddle/abi/extensions/timestamps.h>
#include <heddle/device.hpp>

#include "plugins/boundary.hpp"
#include "plugins/plugin.hpp"
#include "system/memory_pool.hpp"
#include "system/process.hpp"

namespace heddle::detail {

/// Destroys a plugin's object, except in a forked child.
template <class Object>
struct Destroyer {
  void (*destroy)(Object*) = nullptr;
  ProcessMark process;

  void operator()(Object* object) const noexcept {
    if (!process.forked()) destroy(object);
  }
};

template <class Object>
using Owned = std::unique_ptr<Object, Destroyer<Object>>;

template <class Object>
Owned<Object> own(Object* object, void (*destroy)(Object*)) {
  return Owned<Object>(object, Destroyer<Object>{destroy});
}

struct DeviceBuffer {
  Owned<heddle_buffer> handle;
  std::byte* pointer = nullptr;  ///< Set for host-visible memory.
};

/// A device's own memory, on loan from its pool.
struct DeviceMemory {
  MemoryPool::Block block;

  [[nodiscard]] heddle_buffer* buffer() const { return static_cast<heddle_buffer*>(block.get()); }
};

/// One device of a running backend. Safe to use from any thread.
class Accelerator {
 public:
  Accelerator(const Plugin& plugin, heddle_instance* instance, std::uint32_t index);

  [[nodiscard]] const DeviceInfo& info() const noexcept { return info_; }
  /// The plugin's build and `heddle_device_info::identity`, or empty if that is.
  [[nodiscard]] const std::string& identity() const noexcept { return identity_; }
  [[nodiscard]] const Plugin& plugin() const noexcept { return plugin_; }

  /// Opens the device, unless it is open. The calls below need that.
  void open(DeviceMeter& meter, std::uint64_t pool_size);
  [[nodiscard]] DeviceMeter& meter() const noexcept { return *meter_; }
  [[nodiscard]] heddle_device* handle() const noexcept { return device_.get(); }

  /// It may hold anything.
  [[nodiscard]] DeviceMemory allocate(std::uint64_t size);

  /// Straight from the plugin.
  [[nodiscard]] DeviceBuffer create_buffer(std::uint64_t size, heddle_memory_kind kind);
  [[nodiscard]] Owned<heddle_queue> create_queue();

  /// Gives the driver the memory that the pool keeps. False if there was none.
  bool release_idle_memory() noexcept { return pool_->trim(); }

  /// An extension's table, which is all zeros if the device lacks it.
  template <class Calls>
  [[nodiscard]] Calls extension(std::string_view name, std::uint32_t revision) const {
    return read_growable(
        static_cast<const Calls*>(plugin_.get_extension(handle(), to_abi(name), revision)));
  }

  /// Null if the device cannot time commands.
  [[nodiscard]] auto submit_timed() const noexcept { return submit_timed_; }
  [[nodiscard]] bool takes_indirect_dispatch() const noexcept { return indirect_dispatch_; }

  /// Whether kernels run at full speed on host memory, so that `import` should be tried.
  [[nodiscard]] bool shares_host_memory() const noexcept { return import_ != nullptr; }

  /// Gives no handle if the device cannot use this memory.
  [[nodiscard]] DeviceBuffer import(std::span<std::byte> memory, bool read_only);

  [[nodiscard]] bool lost() const noexcept { return lost_.load(std::memory_order_relaxed); }

  /// Takes note of a status that the device gave.
  heddle_status observe(heddle_status status) noexcept {
    if (status == HEDDLE_STATUS_DEVICE_LOST) lost_.store(true, std::memory_order_relaxed);
    return status;
  }

  void refuse_if_lost() const {
    if (lost()) throw Error(ErrorCode::device_lost, "the device has been lost");
  }

  /// `call_plugin`, for a call on this device.
  template <class Call>
  void call(const Call& body) {
    refuse_if_lost();
    call_plugin([&](const heddle_sink* error) { return observe(body(error)); });
  }

  /// The same, for a call that makes an object. If memory is short, it empties the pool and tries
  /// again.
  template <class Call>
  void create(const Call& body) {
    try {
      call(body);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory || !release_idle_memory()) throw;
      call(body);
    }
  }

 private:
  const Plugin& plugin_;
  heddle_instance* instance_;
  std::string identity_;
  DeviceInfo info_;
  std::mutex opening_;
  Owned<heddle_device> device_;
  DeviceMeter* meter_ = nullptr;
  std::optional<MemoryPool> pool_;
  decltype(heddle_host_memory_calls::import_memory) import_ = nullptr;
  decltype(heddle_timestamps_calls::submit_timed) submit_timed_ = nullptr;
  bool indirect_dispatch_ = false;
  std::atomic<bool> lost_ = false;
};

}  // namespace heddle::detail
