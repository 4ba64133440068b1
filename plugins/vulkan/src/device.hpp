#pragma once

#include <heddle/sdk/device.hpp>

#include "memory/allocator.hpp"

namespace heddle::vulkan {

[[nodiscard]] sdk::DeviceInfo describe(const Adapter& adapter);

class Device final : public sdk::Device {
 public:
  Device(const Instance& instance, Adapter adapter)
      : context_(instance, std::move(adapter)), allocator_(context_) {}

  std::unique_ptr<sdk::Buffer> create_buffer(std::uint64_t size, heddle_memory_kind kind) override;
  sdk::Translation translate(const sdk::TranslateRequest& request) override;
  sdk::Bytes compile(const sdk::CompileRequest& request) override;
  std::unique_ptr<sdk::Kernel> load(std::span<const std::byte> code) override;
  std::unique_ptr<sdk::Queue> create_queue() override;
  [[nodiscard]] bool times_commands() const noexcept override {
    return context_.adapter().has_timestamps();
  }
  [[nodiscard]] bool dispatches_indirectly() const noexcept override { return true; }

  [[nodiscard]] Context& context() noexcept { return context_; }
  [[nodiscard]] const Allocator& allocator() const noexcept { return allocator_; }

 private:
  Context context_;
  Allocator allocator_;
};

}  // namespace heddle::vulkan
