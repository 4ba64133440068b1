// A device, and what it makes. The headers under <heddle/abi/> give the contract and thread rule of
// each call. A call fails by throwing `Error`, and never returns a null object.
#pragma once

#include <memory>

#include <heddle/abi/buffer.h>
#include <heddle/abi/device.h>
#include <heddle/abi/extensions/native_kernels.h>
#include <heddle/abi/extensions/primitives.h>
#include <heddle/sdk/compiler.hpp>
#include <heddle/sdk/error.hpp>
#include <heddle/sdk/queue.hpp>

namespace heddle::sdk {

/// What a device is and can do. The fields are those of `heddle_device_info`.
struct DeviceInfo {
  heddle_device_kind kind = HEDDLE_DEVICE_OTHER;
  std::string name;
  std::string driver;
  std::string identity;
  std::vector<std::string> languages;
  std::uint64_t features = 0;
  std::uint64_t memory_size = 0;
  std::uint64_t max_buffer_size = 0;
  std::uint64_t max_storage_binding_size = 0;
  std::uint64_t max_uniform_binding_size = 0;
  std::uint32_t binding_alignment = 1;
  std::uint32_t max_push_constant_size = 0;
  std::uint32_t max_shared_memory_size = 0;
  std::uint32_t max_workgroup_invocations = 0;
  Dim3 max_workgroup_size{};
  Dim3 max_group_count{};
  std::uint32_t default_subgroup_size = 0;
  std::uint32_t subgroup_sizes = 0;
};

/// Memory on a device. Commands hand it back, to be cast to the class that the device made.
class Buffer {
 public:
  virtual ~Buffer() = default;

  /// The lasting address of a host-visible buffer. It is not asked of other kinds.
  [[nodiscard]] virtual void* host_pointer() noexcept = 0;
};

/// What a loaded kernel came to. The fields are those of `heddle_kernel_info`.
struct KernelInfo {
  Dim3 workgroup_size{};
  std::uint32_t subgroup_size = 0;
  std::uint32_t shared_memory_size = 0;
  Pairs plan;
  /// It uses `Dispatch::reporter`.
  bool reports = false;
};

/// Device code that is ready to dispatch. Commands hand it back, as they do a `Buffer`.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// Asked once, straight after loading.
  [[nodiscard]] virtual KernelInfo info() const = 0;
};

/// The host-memory extension.
class HostMemory {
 public:
  virtual ~HostMemory() = default;

  /// Makes a buffer of memory that is not empty, and that outlives it.
  virtual std::unique_ptr<Buffer> import_memory(std::span<std::byte> memory, bool read_only) = 0;
};

/// The native-kernels extension.
class NativeKernels {
 public:
  virtual ~NativeKernels() = default;

  /// Makes a kernel with the slots and workgroup size of the request, which calls `function`.
  virtual std::unique_ptr<Kernel> load_native(const CompileRequest& request,
                                              heddle_native_function function) = 0;
};

/// The primitives extension.
class Primitives {
 public:
  virtual ~Primitives() = default;

  /// Makes a kernel of the device's own reduce, scan, compaction or sort.
  virtual std::unique_ptr<Kernel> load_primitive(const heddle_primitive_request& request) = 0;
};

/// An open device. Several threads may call it at once.
class Device {
 public:
  virtual ~Device() = default;

  /// `size` is above 0, and the contents are undefined.
  virtual std::unique_ptr<Buffer> create_buffer(std::uint64_t size, heddle_memory_kind kind) = 0;

  /// Makes a module of source, and describes its parameters.
  virtual Translation translate(const TranslateRequest& request) = 0;

  /// Makes device code of a module, or refuses one that needs more than the device has.
  virtual Bytes compile(const CompileRequest& request) = 0;

  /// `code` is what `compile` gave, perhaps in another process, and is valid during the call only.
  virtual std::unique_ptr<Kernel> load(std::span<const std::byte> code) = 0;

  /// The host may ask for any number.
  virtual std::unique_ptr<Queue> create_queue() = 0;

  /// A device offers an extension by returning an object that lives as long as it does.
  virtual HostMemory* host_memory() noexcept { return nullptr; }
  virtual NativeKernels* native_kernels() noexcept { return nullptr; }
  virtual Primitives* primitives() noexcept { return nullptr; }

  /// The timestamps extension: its queues fill `Completion::intervals`.
  [[nodiscard]] virtual bool times_commands() const noexcept { return false; }

  /// The indirect-dispatch extension: its queues honour `Dispatch::indirect`.
  [[nodiscard]] virtual bool dispatches_indirectly() const noexcept { return false; }
};

}  // namespace heddle::sdk
