#pragma once

#include "schedule/lane.hpp"

namespace heddle::detail {

/// Host-visible blocks of one size, which all of a device's transfers in one direction share. An
/// operation claims one only when nothing else blocks it, so waiting for one cannot deadlock. The
/// scheduler's lock guards it, and a block belongs to its claimant.
class StagingPool {
 public:
  StagingPool(Accelerator& device, heddle_memory_kind kind, std::uint64_t block_size,
              std::size_t count)
      : device_(device),
        kind_(kind),
        block_size_(std::min(block_size, device.info().max_buffer_size)),
        blocks_(count) {
    for (DeviceBuffer& block : blocks_) free_.push_back(&block);
  }

  [[nodiscard]] std::uint64_t block_size() const noexcept { return block_size_; }

  /// Gives the operation a block, or else puts it in line for one.
  bool claim(Operation& operation) {
    if (free_.empty()) {
      waiting_.push_back(operation);
      return false;
    }
    operation.staging = free_.back();
    free_.pop_back();
    return true;
  }

  /// A block gets its memory on first use. Call it without the lock.
  void allocate(DeviceBuffer& block) const { block = device_.create_buffer(block_size_, kind_); }

  /// Takes a block back, and gives the operation that has it now, if any.
  Operation* release(DeviceBuffer& block) {
    free_.push_back(&block);
    if (waiting_.empty()) return nullptr;
    Operation& next = pop(waiting_);
    claim(next);
    return &next;
  }

 private:
  Accelerator& device_;
  heddle_memory_kind kind_;
  std::uint64_t block_size_;
  std::vector<DeviceBuffer> blocks_;
  std::vector<DeviceBuffer*> free_;
  OperationQueue waiting_;
};

/// The scheduler's way to one open device.
struct Channel {
  /// Long copies go in pieces of this size, so that the host's and the device's halves overlap.
  static constexpr std::uint64_t large_block = 4 << 20;
  static constexpr std::uint64_t small_block = 64 << 10;

  struct Staging {
    Staging(Accelerator& owner, heddle_memory_kind kind)
        : small(owner, kind, small_block, 32), large(owner, kind, large_block, 6) {}

    [[nodiscard]] StagingPool& pool_for(std::uint64_t size) {
      return size <= small.block_size() ? small : large;
    }

    StagingPool small;
    StagingPool large;
  };

  Channel(Scheduler& its_scheduler, Accelerator& its_device, Location its_location)
      : scheduler(its_scheduler),
        device(its_device),
        location(its_location),
        uploads(device, HEDDLE_MEMORY_UPLOAD),
        downloads(device, HEDDLE_MEMORY_READBACK),
        compute(scheduler, device, 0) {
    if (!device.shares_host_memory()) transfer.emplace(scheduler, device, 1);
  }

  Scheduler& scheduler;
  Accelerator& device;
  /// The device's own memory.
  Location location;
  Staging uploads;
  Staging downloads;
  /// One queue for all kernels: a device orders them far faster than the host could across queues,
  /// and is free to overlap those that are independent.
  Lane compute;
  /// Lets copies run beside kernels. A device that works on host memory needs none.
  std::optional<Lane> transfer;
};

}  // namespace heddle::detail
