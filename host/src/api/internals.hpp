// The inside of the public handles.
#pragma once

#include <heddle/runtime.hpp>

namespace heddle {
class Replacement;
}

namespace heddle::detail {

class Accelerator;
class Storage;
struct AutoDevice;
struct Options;
struct Region;
struct ReportData;
struct SiteData;

// In each handle the core comes first, so that it is let go of last.

struct BufferHandle {
  BufferHandle(std::shared_ptr<Core> its_core, std::shared_ptr<Storage> its_storage) noexcept
      : core(std::move(its_core)), storage(std::move(its_storage)) {}
  ~BufferHandle();

  std::shared_ptr<Core> core;
  std::shared_ptr<Storage> storage;
};

struct DeviceHandle {
  std::shared_ptr<Core> core;
  /// For `auto`, one of its candidates.
  Accelerator* accelerator;
  const AutoDevice* automatic;
};

/// What a `Value` holds.
struct ValueContent {
  const AnyBuffer* buffer = nullptr;
  std::span<const std::byte> bytes;
  /// Whether `bytes` are `count` numbers, as against a struct.
  bool is_list = false;
  std::size_t count = 0;
  /// The numbers' type, or `none` if each is a whole `Scalar`.
  ScalarType type = ScalarType::none;
  /// Set if the value came from a `Placeholder`.
  const std::shared_ptr<const void>* placeholder = nullptr;

  [[nodiscard]] Scalar number(std::size_t index) const;
};

struct Internals {
  /// The event takes over one of the operation's counted references.
  static Event make_event(Operation& operation) noexcept {
    Event event;
    event.operation_ = &operation;
    return event;
  }
  static Operation* operation(const Event& event) noexcept { return event.operation_; }

  static Device make_device(std::shared_ptr<Core> core, Accelerator& accelerator,
                            const AutoDevice* automatic = nullptr) {
    Device device;
    device.state_ =
        std::make_shared<DeviceHandle>(DeviceHandle{std::move(core), &accelerator, automatic});
    return device;
  }

  static Kernel make_kernel(std::shared_ptr<Core> core,
                            std::shared_ptr<const KernelHandle> handle) noexcept {
    Kernel kernel;
    kernel.core_ = std::move(core);
    kernel.state_ = std::move(handle);
    return kernel;
  }

  static const std::shared_ptr<const KernelHandle>& handle(const Kernel& kernel) noexcept {
    return kernel.state_;
  }

  static PendingKernel make_pending(Event event, std::shared_ptr<const Kernel> kernel) noexcept {
    PendingKernel pending;
    pending.event_ = std::move(event);
    pending.kernel_ = std::move(kernel);
    return pending;
  }

  /// An empty buffer has no handle.
  static AnyBuffer make_buffer(std::shared_ptr<BufferHandle> handle, std::size_t size,
                               ElementType element, bool read_only) noexcept {
    AnyBuffer buffer;
    buffer.state_ = std::move(handle);
    buffer.size_ = size;
    buffer.element_ = element;
    buffer.read_only_ = read_only;
    return buffer;
  }
  static const BufferHandle* handle(const AnyBuffer& buffer) noexcept {
    return buffer.state_.get();
  }
  static std::size_t offset(const AnyBuffer& buffer) noexcept { return buffer.offset_; }
  /// Of a buffer that is not empty.
  static Region region(const AnyBuffer& buffer) noexcept;

  static AnyMapping make_mapping(Event event, std::span<std::byte> bytes) noexcept {
    AnyMapping mapping;
    mapping.event_ = std::move(event);
    mapping.bytes_ = bytes;
    return mapping;
  }
  static const Event& event(const AnyMapping& mapping) noexcept { return mapping.event_; }

  static Report make_report(ReportData data);
  static ReportSite make_site(SiteData data);

  static ValueContent content(const Value& value) noexcept;
  /// What was recorded, and what replaces it.
  static std::pair<ValueContent, ValueContent> content(const Replacement& replacement) noexcept;
  static const Options& options(const RuntimeOptions& given) noexcept;
};

}  // namespace heddle::detail
