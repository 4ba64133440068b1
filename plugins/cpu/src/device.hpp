#pragma once

#include <heddle/sdk/device.hpp>

#include "runtime/settings.hpp"
#include "runtime/thread_pool.hpp"

namespace heddle::cpu {

/// Joins the shader front end, the compiler and the runtime.
class Device final : public sdk::Device,
                     private sdk::HostMemory,
                     private sdk::NativeKernels,
                     private sdk::Primitives {
 public:
  Device(CodeSettings settings, std::uint32_t threads);

  [[nodiscard]] static sdk::DeviceInfo describe(CodeSettings settings);

  std::unique_ptr<sdk::Buffer> create_buffer(std::uint64_t size, heddle_memory_kind kind) override;
  sdk::Translation translate(const sdk::TranslateRequest& request) override;
  sdk::Bytes compile(const sdk::CompileRequest& request) override;
  std::unique_ptr<sdk::Kernel> load(std::span<const std::byte> code) override;
  std::unique_ptr<sdk::Queue> create_queue() override;
  sdk::HostMemory* host_memory() noexcept override { return this; }
  sdk::NativeKernels* native_kernels() noexcept override { return this; }
  sdk::Primitives* primitives() noexcept override { return this; }
  [[nodiscard]] bool times_commands() const noexcept override { return true; }
  [[nodiscard]] bool dispatches_indirectly() const noexcept override { return true; }

 private:
  std::unique_ptr<sdk::Buffer> import_memory(std::span<std::byte> memory, bool read_only) override;
  std::unique_ptr<sdk::Kernel> load_native(const sdk::CompileRequest& request,
                                           heddle_native_function function) override;
  std::unique_ptr<sdk::Kernel> load_primitive(const heddle_primitive_request& request) override;

  CodeSettings settings_;
  std::uint32_t threads_;
  ThreadPool pool_;
};

}  // namespace heddle::cpu
