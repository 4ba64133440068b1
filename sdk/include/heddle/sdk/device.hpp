// The headers under <heddle/abi/> give the contract and thread rule of each call.
#pragma once

#include <memory>

#include <heddle/abi/buffer.h>
#include <heddle/abi/device.h>
#include <heddle/abi/extensions/native_kernels.h>
#include <heddle/abi/extensions/primitives.h>
#include <heddle/sdk/compiler.hpp>
#include <heddle/sdk/queue.hpp>

namespace heddle::sdk {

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

class Buffer {
 public:
  virtual ~Buffer() = default;

  /// The lasting address of a host-visible buffer. It is not asked of other kinds.
  [[nodiscard]] virtual void* host_pointer() noexcept = 0;
};

struct KernelInfo {
  Dim3 workgroup_size{};
  std::uint32_t subgroup_size = 0;
  std::uint32_t shared_memory_size = 0;
  Pairs plan;
  /// It uses `Dispatch::reporter`.
  bool reports = false;
};

class Kernel {
 public:
  virtual ~Kernel() = default;

  [[nodiscard]] virtual KernelInfo info() const = 0;
};

/// The host-memory extension.
class HostMemory {
 public:
  virtual ~HostMemory() = default;

  virtual std::unique_ptr<Buffer> import_memory(std::span<std::byte> memory, bool read_only) = 0;
};

/// The native-kernels extension.
class NativeKernels {
 public:
  virtual ~NativeKernels() = default;

  virtual std::unique_ptr<Kernel> load_native(const CompileRequest& request,
                                              heddle_native_function function) = 0;
};

/// The primitives extension.
class Primitives {
 public:
  virtual ~Primitives() = default;

  virtual std::unique_ptr<Kernel> load_primitive(const heddle_primitive_request& request) = 0;
};

class Device {
 public:
  virtual ~Device() = default;

  virtual std::unique_ptr<Buffer> create_buffer(std::uint64_t size, heddle_memory_kind kind) = 0;
  virtual Translation translate(const TranslateRequest& request) = 0;
  virtual Bytes compile(const CompileRequest& request) = 0;
  virtual std::unique_ptr<Kernel> load(std::span<const std::byte> code) = 0;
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
