#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "metrics/meter.hpp"
#include "system/process.hpp"

namespace heddle::detail {

/// Keeps blocks of one memory, a device's or the host's, for their next use. Safe to use from any
/// thread. It outlives its blocks.
class MemoryPool {
 public:
  struct Return {
    MemoryPool* pool = nullptr;
    std::uint64_t size = 0;
    ProcessMark process;

    void operator()(void* memory) const noexcept {
      if (!process.forked()) pool->give_back(memory, size);
    }
  };
  using Block = std::unique_ptr<void, Return>;

  /// Gives new memory of a size, or throws.
  using Source = std::function<void*(std::uint64_t size)>;

  /// It keeps up to `limit` idle bytes, and asks a source for no more than `largest`.
  MemoryPool(std::uint64_t limit, std::uint64_t largest, std::function<void(void*)> destroy);
  ~MemoryPool() { trim(); }

  /// Only the first meter counts.
  void report_to(DeviceMeter& meter);

  /// An idle block of `size` bytes or a little more, with its old contents; or null.
  [[nodiscard]] Block reuse(std::uint64_t size);

  /// A new block. Before it lets `out_of_memory` through, it gives back all that is idle.
  [[nodiscard]] Block allocate(std::uint64_t size, const Source& source);

  /// Destroys the idle blocks. False if there were none.
  bool trim() noexcept;

 private:
  struct Idle {
    void* memory;
    std::uint64_t size;
  };

  [[nodiscard]] std::uint64_t size_class(std::uint64_t size) const;
  [[nodiscard]] Block lend(void* memory, std::uint64_t size);
  void give_back(void* memory, std::uint64_t size) noexcept;
  void evict(std::uint64_t bytes_to_keep, std::size_t blocks_to_keep) noexcept;

  std::uint64_t limit_;
  std::uint64_t largest_;
  std::function<void(void*)> destroy_;
  std::mutex mutex_;
  /// The longest idle first.
  std::vector<Idle> idle_;
  std::uint64_t idle_bytes_ = 0;
  std::uint64_t lent_bytes_ = 0;
  DeviceMeter* meter_ = nullptr;
};

}  // namespace heddle::detail
