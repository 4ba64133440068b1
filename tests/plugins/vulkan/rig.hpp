#pragma once

#include <functional>

#include <gmock/gmock.h>

#include "device.hpp"
#include "driver/instance.hpp"
#include "kernels.hpp"

namespace heddle::vulkan {

using Values = std::vector<std::uint32_t>;

/// A host that keeps what is logged.
class RecordingHost {
 public:
  RecordingHost();

  [[nodiscard]] const heddle_host* table() const { return &table_; }

  /// Gives the messages of this level, one to a line, and forgets them.
  [[nodiscard]] std::string take(heddle_log_level level);

 private:
  heddle_host table_;
  std::mutex mutex_;
  std::array<std::string, HEDDLE_LOG_ERROR + 1> text_;
};

/// The software device, under the validation layer. Any message fails the test.
class Rig : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// Opens the device on first use, as `adapter` then describes it.
  Device& device();
  sdk::Queue& queue();

  /// `body` is GLSL without its `#version`. The rig owns kernels and buffers.
  sdk::Bytes compile(const std::string& body, sdk::CompileRequest request = {});
  sdk::Kernel* kernel(const std::string& body, const sdk::CompileRequest& request = {});
  sdk::Kernel* kernel_in(std::string_view language, std::string_view source);
  /// The message with which compiling fails, which it must do with this status.
  std::string refusal(const std::string& body, heddle_status status,
                      const sdk::CompileRequest& request = {});

  sdk::Buffer* allocate(std::uint64_t size, heddle_memory_kind kind = HEDDLE_MEMORY_DEVICE);
  /// A whole new buffer that holds these bytes.
  sdk::Slot upload_bytes(std::span<const std::byte> bytes);
  sdk::Slot upload(const Values& values) { return upload_bytes(std::as_bytes(std::span(values))); }
  sdk::Slot zeros(std::size_t count) { return upload(Values(count)); }
  Values read(const sdk::Slot& slot);

  /// These wait, and expect success.
  void run(const std::vector<sdk::Command>& commands, std::span<heddle_interval> intervals = {});
  void launch(sdk::Kernel* kernel, const std::vector<sdk::Slot>& slots, const Values& scalars = {},
              sdk::Dim3 groups = {1, 1, 1});

  /// Does not wait. The batch's statuses are added to `completions()`.
  heddle_ticket submit(const std::vector<sdk::Command>& commands,
                       std::span<heddle_interval> intervals = {});
  std::vector<Values> completions();
  /// That of the latest completion.
  std::string reason();

  RecordingHost host;
  std::unique_ptr<Instance> instance;
  Adapter adapter;

 private:
  std::unique_ptr<Device> device_;
  std::vector<std::unique_ptr<sdk::Buffer>> buffers_;
  std::vector<std::unique_ptr<sdk::Kernel>> kernels_;
  std::unique_ptr<sdk::Queue> queue_;
  std::mutex mutex_;
  std::vector<Values> completions_;
  std::string reason_;
};

/// The error that `action` must throw.
[[nodiscard]] sdk::Error error_of(const std::function<void()>& action);

}  // namespace heddle::vulkan
