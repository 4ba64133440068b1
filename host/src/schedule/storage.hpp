#pragma once

#include <heddle/any_buffer.hpp>

#include "schedule/channel.hpp"
#include "schedule/ledger.hpp"

namespace heddle::detail {

/// A buffer as one device sees it: a copy in its own memory, or the host's memory imported.
struct Placement {
  Channel* channel = nullptr;
  Location location = host_location;
  heddle_buffer* buffer = nullptr;
};

/// The memory of one buffer that is not empty. It gets memory in a location when first used there.
/// Safe to use from any thread.
class Storage : public std::enable_shared_from_this<Storage> {
 public:
  Storage(std::uint64_t size, Contents contents, MemoryPool& host_pool);
  Storage(std::span<std::byte> borrowed, bool read_only, bool defined);

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

  /// A range of the host's copy.
  [[nodiscard]] std::span<std::byte> host(Range range);

  /// Call it without the scheduler's lock, since it may allocate on the device.
  [[nodiscard]] Placement place_on(Channel& channel);

  /// Writes, fills and copies go to this device from now on. It must have been placed there.
  void set_home(Channel& channel) noexcept { home_.store(&channel, std::memory_order_release); }

  /// That device, unless it has been lost.
  [[nodiscard]] std::optional<Placement> home() const;

  /// One of the devices among `locations`; one that has been lost only if there is no other.
  [[nodiscard]] Placement holder(Ledger::Locations locations) const;

  [[nodiscard]] bool has_memory_on(const Channel& channel) const;

  /// Guarded by the scheduler's lock.
  Ledger ledger;
  /// Who pays for its transfers. Guarded likewise.
  std::shared_ptr<Account> account;
  /// The application has no handle to it any more.
  std::atomic<bool> dropped = false;

 private:
  struct Replica {
    Placement placement;
    /// One of the two.
    DeviceBuffer imported;
    DeviceMemory memory;
  };

  /// With `patient`, it may spend time on clearing memory.
  [[nodiscard]] std::byte* host_memory(bool patient);
  [[nodiscard]] const Placement* find(const Channel& channel) const;

  std::uint64_t size_;
  bool zeroed_ = false;
  bool read_only_ = false;
  mutable std::mutex mutex_;
  MemoryPool* host_pool_ = nullptr;
  MemoryPool::Block allocation_;
  std::byte* host_ = nullptr;
  /// After `allocation_`, so that an import is destroyed before its memory.
  std::vector<Replica> replicas_;
  std::atomic<Channel*> home_ = nullptr;
};

/// The pool for the host's copies of buffers.
[[nodiscard]] MemoryPool make_host_pool(std::optional<std::uint64_t> pool_size);

/// Bytes of a buffer; not empty.
struct Region {
  Storage* storage = nullptr;
  Range range;
};

}  // namespace heddle::detail
