#pragma once

#include <atomic>
#include <cstdint>

#include "runtime/memory.hpp"

namespace heddle::cpu {

/// A range of items that threads take in contiguous chunks. Chunks are handed out in rising order,
/// each to a thread that starts it at once, so an item may wait for any earlier one.
class Job {
 public:
  struct Shape {
    std::uint64_t count = 0;
    /// Roughly the instructions that one item takes, or 0 if that is not known.
    std::uint64_t item_cost = 0;
    std::uint64_t scratch_size = 0;
    bool keeps_denormals = true;
  };

  /// No chunk starts once `stop` is not 0.
  Job(const Shape& shape, const std::atomic<std::uint32_t>& stop);

  [[nodiscard]] std::uint64_t scratch_size() const noexcept { return shape_.scratch_size; }
  [[nodiscard]] bool keeps_denormals() const noexcept { return shape_.keeps_denormals; }

  /// Sizes the chunks for up to `available` threads, and gives the number that are worth using.
  /// Call it before the job is shared.
  std::uint32_t divide_among(std::uint32_t available) noexcept;

  /// Takes the next chunk and runs it. False once there is none.
  bool run_chunk(std::byte* scratch) noexcept;

 protected:
  ~Job() = default;

  [[nodiscard]] bool stopped() const noexcept { return stop_.load(std::memory_order_relaxed) != 0; }

 private:
  virtual void run(std::uint64_t begin, std::uint64_t end, std::byte* scratch) const noexcept = 0;

  Shape shape_;
  const std::atomic<std::uint32_t>& stop_;
  std::uint64_t least_chunk_;
  std::uint64_t largest_chunk_;
  /// A chunk is this fraction of what is left.
  std::uint64_t divisor_ = 1;
  alignas(cache_line_size) std::atomic<std::uint64_t> next_ = 0;
};

}  // namespace heddle::cpu
