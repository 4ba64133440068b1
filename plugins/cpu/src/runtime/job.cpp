#include "runtime/job.hpp"

#include <algorithm>

namespace heddle::cpu {
namespace {

/// Below this, taking a chunk from a counter that another core holds costs a good part of the work.
constexpr std::uint64_t least_chunk_cost = 8'000;
/// About a millisecond. It bounds the time to notice a cancellation, or another queue's work.
constexpr std::uint64_t largest_chunk_cost = 4'000'000;
/// Items of unknown cost have loops, which watch for cancellation themselves.
constexpr std::uint64_t largest_chunk_of_unknown_cost = 1024;
/// A further thread must have this many of the least chunks to repay bringing it in.
constexpr std::uint64_t least_chunks_a_thread = 2;
/// Chunks shrink as the job runs out. Four a thread even out items whose costs differ widely.
constexpr std::uint64_t chunks_a_thread = 4;

std::uint64_t items_costing(std::uint64_t total, std::uint64_t item_cost, std::uint64_t unknown) {
  return item_cost == 0 ? unknown : std::max<std::uint64_t>(1, total / item_cost);
}

}  // namespace

Job::Job(const Shape& shape, const std::atomic<std::uint32_t>& stop)
    : shape_(shape),
      stop_(stop),
      least_chunk_(items_costing(least_chunk_cost, shape.item_cost, 1)),
      largest_chunk_(
          items_costing(largest_chunk_cost, shape.item_cost, largest_chunk_of_unknown_cost)) {}

std::uint32_t Job::divide_among(std::uint32_t available) noexcept {
  const std::uint64_t least_share =
      items_costing(least_chunk_cost * least_chunks_a_thread, shape_.item_cost, 1);
  const std::uint64_t threads = std::clamp<std::uint64_t>(shape_.count / least_share, 1, available);
  divisor_ = threads == 1 ? 1 : threads * chunks_a_thread;
  return static_cast<std::uint32_t>(threads);
}

bool Job::run_chunk(std::byte* scratch) noexcept {
  std::uint64_t begin = next_.load(std::memory_order_relaxed);
  std::uint64_t end = 0;
  do {
    const std::uint64_t left = shape_.count - begin;
    if (left == 0 || stopped()) return false;
    end = begin + std::min(left, std::clamp(left / divisor_, least_chunk_, largest_chunk_));
  } while (!next_.compare_exchange_weak(begin, end, std::memory_order_relaxed));
  run(begin, end, scratch);
  return true;
}

}  // namespace heddle::cpu
