#pragma once

#include "memory/buffer.hpp"
#include "queue/device_clock.hpp"

namespace heddle::vulkan {

/// Both clocks at one moment, if the driver can tell.
[[nodiscard]] std::optional<DeviceClock::Reading> read_both_clocks(const Context& context);

/// The timestamp queries of one command buffer. Each is written when all before it has ended, and
/// holds up nothing after it, so one command's end serves as the next one's beginning.
///
/// The host resets and reads them, which costs a GPU nothing. Lavapipe's `vkGetQueryPoolResults`
/// waits for the whole device, so on a software device the command buffer does both.
class Timestamps {
 public:
  explicit Timestamps(Allocator& allocator);

  /// Makes room for exactly `count` calls of `write`, which may be 0.
  void begin(VkCommandBuffer commands, std::uint32_t count);

  /// Does nothing if the count was 0.
  void write(VkCommandBuffer commands);

  /// The buffer that `copy` must fill after the last `write`, or null if there is no need.
  [[nodiscard]] const Buffer* copy_target() const noexcept;
  void copy(VkCommandBuffer commands) const;

  /// Once the command buffer has completed, gives the ticks, or none if the driver has none.
  [[nodiscard]] std::span<std::uint64_t> read();

 private:
  void grow(std::uint32_t capacity);

  Allocator& allocator_;
  const Context& context_;
  bool on_host_;
  Owned<VkQueryPool> pool_;
  std::unique_ptr<Buffer> copies_;
  /// As long as the pool.
  std::vector<std::uint64_t> ticks_;
  std::uint32_t count_ = 0;
  std::uint32_t written_ = 0;
};

}  // namespace heddle::vulkan
