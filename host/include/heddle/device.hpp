#pragma once

#include <heddle/kernel.hpp>

namespace heddle {

class Runtime;

namespace detail {
struct DeviceHandle;
}

/// All that a compile takes.
struct KernelRecipe {
  KernelDefinition definition;
  KernelConfiguration configuration{};
};

/// What a device is. A GPU interface that is carried out in software counts as `cpu`.
enum class DeviceKind { other, cpu, integrated_gpu, discrete_gpu, virtual_gpu };

/// Something that a device may offer.
enum class Feature {
  bounds_safety,     ///< Out of bounds, a buffer read gives 0 and a write is dropped.
  partial_dispatch,  ///< A launch may have more groups than `max_group_count`.
  stop_running,      ///< `Event::cancel` stops a kernel that is already running.
  host_memory,       ///< It works on host memory, with no copies.
  int8,
  int16,
  int64,
  float16,
  float64,
  atomic_int64,
  atomic_float_add,
  subgroups,   ///< The basic, vote, ballot, arithmetic and shuffle operations.
  primitives,  ///< It has its own reduce, scan, compaction and sort.
  checking     ///< It can find the faults of a kernel as that runs. See `Check`.
};

/// The enumerator's name.
[[nodiscard]] HEDDLE_API std::string_view to_string(DeviceKind kind) noexcept;
[[nodiscard]] HEDDLE_API std::string_view to_string(Feature feature) noexcept;

/// Facts about a device. Sizes are in bytes. Later releases may add fields at the end.
struct HEDDLE_API DeviceInfo {
  std::string id;           ///< The selector that names just this device, such as "vulkan:0".
  std::string backend;      ///< Such as "vulkan".
  std::uint32_t index = 0;  ///< Among its backend's devices.
  std::string name;         ///< The model, as its maker calls it.
  std::string driver;       ///< With its version, for people.
  DeviceKind kind = DeviceKind::other;
  std::vector<std::string> languages;  ///< In lower case, such as "glsl".
  std::vector<Feature> features;
  std::uint64_t memory_size = 0;  ///< All of it, whether in use or not.
  /// The limits. A compile or launch that passes one throws `limit_exceeded`.
  std::uint64_t max_buffer_size = 0;
  std::uint64_t max_storage_binding_size = 0;
  std::uint64_t max_uniform_binding_size = 0;
  std::uint32_t binding_alignment = 1;  ///< A slice that starts elsewhere costs a copy.
  std::uint32_t max_push_constant_size = 0;
  std::uint32_t max_shared_memory_size = 0;
  std::uint32_t max_workgroup_invocations = 0;
  Dim3 max_workgroup_size;
  Dim3 max_group_count;                       ///< Of one dispatch; a larger launch runs in parts.
  std::uint32_t default_subgroup_size = 0;    ///< 0 where the device has no subgroups.
  std::vector<std::uint32_t> subgroup_sizes;  ///< Those that a kernel can require, rising.

  /// Whether `features` has it.
  [[nodiscard]] bool has(Feature feature) const noexcept;
};

/// One accelerator, or "auto". Cheap to copy and safe to share between threads. It is opened by its
/// first compile.
class HEDDLE_API Device {
 public:
  Device(const Device&) = default;
  Device& operator=(const Device&) = default;

  /// Valid while any handle from its runtime lives.
  [[nodiscard]] const DeviceInfo& info() const noexcept;

  /// The runtime that it belongs to.
  [[nodiscard]] Runtime runtime() const noexcept;

  /// Short for `info().id` and `info().name`.
  [[nodiscard]] const std::string& id() const noexcept { return info().id; }
  [[nodiscard]] const std::string& name() const noexcept { return info().name; }

  /// Compiles for this device, whatever device the settings name. A compile error gives its place
  /// as "file:line".
  [[nodiscard]] Kernel compile(const KernelDefinition& definition,
                               const KernelConfiguration& configuration = {}) const;

  /// The same on another thread.
  [[nodiscard]] PendingKernel compile_async(const KernelDefinition& definition,
                                            const KernelConfiguration& configuration = {}) const;

  /// For code that generates kernels: gives the kernel that an earlier call with this key gave, at
  /// the cost of a look-up, or else compiles what `make` gives. Start keys with a name of your own.
  /// A device remembers the last 1,024 that were used.
  [[nodiscard]] Kernel compile_once(std::string_view key,
                                    const std::function<KernelRecipe()>& make) const;

  /// What the kernel would take, found without generating code.
  [[nodiscard]] Parameters reflect(const KernelDefinition& definition,
                                   const KernelConfiguration& configuration = {}) const;

  /// Gives a whole buffer its memory here now, as a launch would, and has `write`, `fill` and
  /// `copy_from` act here until a kernel uses it elsewhere. It moves nothing. `auto` ignores it.
  void place(const AnyBuffer& buffer) const;

  /// Whether the two are one device of one runtime.
  bool operator==(const Device& other) const noexcept { return &info() == &other.info(); }

 private:
  friend detail::Internals;
  Device() = default;
  std::shared_ptr<detail::DeviceHandle> state_;
};

/// A candidate that was not chosen.
struct PassedOver {
  std::string selector;  ///< The selector that was being tried.
  std::string device;    ///< A `DeviceInfo::id`, or empty when the selector found no device at all.
  std::string reason;
};

/// How a device was chosen.
struct Selection {
  std::optional<Device> device;         ///< Nothing if no candidate would do.
  std::vector<PassedOver> passed_over;  ///< In the order tried.
  std::string reason;                   ///< Why `Kernel::select` chose the device.
};

}  // namespace heddle
