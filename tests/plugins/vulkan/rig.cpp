#include "rig.hpp"

#include <algorithm>
#include <cstring>

namespace heddle::vulkan {

RecordingHost::RecordingHost()
    : table_{sizeof(heddle_host), 0, this,
             [](void* context, heddle_log_level level, heddle_string message) {
               auto& self = *static_cast<RecordingHost*>(context);
               const std::lock_guard lock(self.mutex_);
               self.text_.at(level).append(message.data, message.size).append("\n");
             }} {}

std::string RecordingHost::take(heddle_log_level level) {
  const std::lock_guard lock(mutex_);
  return std::exchange(text_.at(level), {});
}

void Rig::SetUp() {
  const sdk::Log log(host.table());
  instance = Instance::open(log, true);
  ASSERT_TRUE(instance) << host.take(HEDDLE_LOG_INFO);
  for (const Adapter& found : find_adapters(*instance, true, log)) {
    if (found.properties.v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) adapter = found;
  }
  ASSERT_TRUE(adapter.handle != VK_NULL_HANDLE) << "these tests need lavapipe";
}

void Rig::TearDown() {
  queue_.reset();
  kernels_.clear();
  buffers_.clear();
  device_.reset();
  instance.reset();
  EXPECT_EQ(host.take(HEDDLE_LOG_ERROR), "");
}

Device& Rig::device() {
  if (!device_) device_ = std::make_unique<Device>(*instance, adapter);
  return *device_;
}

sdk::Queue& Rig::queue() {
  if (!queue_) queue_ = device().create_queue();
  return *queue_;
}

sdk::Bytes Rig::compile(const std::string& body, sdk::CompileRequest request) {
  const sdk::Translation translation = translate(body);
  request.module = translation.module;
  return device().compile(request);
}

sdk::Kernel* Rig::kernel(const std::string& body, const sdk::CompileRequest& request) {
  return kernels_.emplace_back(device().load(compile(body, request))).get();
}

sdk::Kernel* Rig::kernel_in(std::string_view language, std::string_view source) {
  const sdk::Translation translation =
      device().translate({.language = language, .source_name = "test", .source = source});
  return kernels_.emplace_back(device().load(device().compile({.module = translation.module})))
      .get();
}

std::string Rig::refusal(const std::string& body, heddle_status status,
                         const sdk::CompileRequest& request) {
  const sdk::Error error = error_of([&] { compile(body, request); });
  EXPECT_EQ(error.status(), status) << error.what();
  return error.what();
}

sdk::Buffer* Rig::allocate(std::uint64_t size, heddle_memory_kind kind) {
  return buffers_.emplace_back(device().create_buffer(size, kind)).get();
}

sdk::Slot Rig::upload_bytes(std::span<const std::byte> bytes) {
  const auto staging = device().create_buffer(bytes.size(), HEDDLE_MEMORY_UPLOAD);
  std::memcpy(staging->host_pointer(), bytes.data(), bytes.size());
  const sdk::Slot slot{allocate(bytes.size()), 0, bytes.size()};
  run({sdk::Copy{staging.get(), 0, slot.buffer, 0, slot.size}});
  return slot;
}

Values Rig::read(const sdk::Slot& slot) {
  const auto staging = device().create_buffer(slot.size, HEDDLE_MEMORY_READBACK);
  run({sdk::Copy{slot.buffer, slot.offset, staging.get(), 0, slot.size}});
  Values values((slot.size + 3) / 4);
  std::memcpy(values.data(), staging->host_pointer(), slot.size);
  return values;
}

heddle_ticket Rig::submit(const std::vector<sdk::Command>& commands,
                          std::span<heddle_interval> intervals) {
  const auto record = [](void* context, const heddle_status* statuses, std::uint64_t count,
                         heddle_string reason) {
    auto& self = *static_cast<Rig*>(context);
    const std::lock_guard lock(self.mutex_);
    self.completions_.emplace_back(statuses, statuses + count);
    self.reason_ = std::string_view(reason.data, reason.size);
  };
  return queue().submit(commands, sdk::Completion({this, record}, intervals));
}

std::string Rig::reason() {
  const std::lock_guard lock(mutex_);
  return reason_;
}

std::vector<Values> Rig::completions() {
  const std::lock_guard lock(mutex_);
  return std::exchange(completions_, {});
}

void Rig::run(const std::vector<sdk::Command>& commands, std::span<heddle_interval> intervals) {
  ASSERT_TRUE(queue().wait(submit(commands, intervals), std::nullopt));
  for (const Values& statuses : completions()) {
    EXPECT_EQ(statuses, Values(statuses.size(), HEDDLE_STATUS_OK));
  }
}

void Rig::launch(sdk::Kernel* kernel, const std::vector<sdk::Slot>& slots, const Values& scalars,
                 sdk::Dim3 groups) {
  run({dispatch(kernel, slots, scalars, groups)});
}

sdk::Error error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const sdk::Error& error) {
    return error;
  }
  return {HEDDLE_STATUS_OK, "nothing was thrown"};
}

}  // namespace heddle::vulkan
