#include "system/memory_pool.hpp"

#include <algorithm>
#include <bit>

namespace heddle::detail {
namespace {

/// Bounds the search, and lets `give_back` work without allocating.
constexpr std::size_t idle_block_limit = 1024;

}  // namespace

MemoryPool::MemoryPool(std::uint64_t limit, std::uint64_t largest,
                       std::function<void(void*)> destroy)
    : limit_(limit), largest_(largest), destroy_(std::move(destroy)) {
  idle_.reserve(idle_block_limit);
}

void MemoryPool::report_to(DeviceMeter& meter) {
  const std::lock_guard lock(mutex_);
  if (meter_ != nullptr) return;
  meter_ = &meter;
  meter.memory_taken(lent_bytes_);
  meter.set_idle_memory(idle_bytes_);
}

/// Wastes at most an eighth, and at most 2 MiB.
std::uint64_t MemoryPool::size_class(std::uint64_t size) const {
  const auto step = std::clamp<std::uint64_t>(std::bit_floor(size) / 8, 256, 2 << 20);
  const std::uint64_t rounded = (size + step - 1) / step * step;
  return rounded <= std::min(limit_, largest_) ? rounded : size;
}

MemoryPool::Block MemoryPool::lend(void* memory, std::uint64_t size) {
  lent_bytes_ += size;
  if (meter_ != nullptr) {
    meter_->memory_taken(size);
    meter_->set_idle_memory(idle_bytes_);
  }
  return Block(memory, Return{this, size});
}

MemoryPool::Block MemoryPool::reuse(std::uint64_t size) {
  const std::uint64_t most = size_class(size);
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Idle& block) {
    return block.size >= size && block.size <= most;
  });
  if (found == idle_.rend()) return nullptr;
  const Idle block = *found;
  idle_.erase(std::next(found).base());
  idle_bytes_ -= block.size;
  if (meter_ != nullptr) meter_->pool_hit();
  return lend(block.memory, block.size);
}

MemoryPool::Block MemoryPool::allocate(std::uint64_t size, const Source& source) {
  std::uint64_t granted = size_class(size);
  void* memory = nullptr;
  try {
    memory = source(granted);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    trim();
    granted = size;
    memory = source(size);
  }
  const std::lock_guard lock(mutex_);
  if (meter_ != nullptr) meter_->pool_miss();
  return lend(memory, granted);
}

void MemoryPool::give_back(void* memory, std::uint64_t size) noexcept {
  const std::lock_guard lock(mutex_);
  lent_bytes_ -= size;
  if (size > limit_) {
    destroy_(memory);
  } else {
    evict(limit_ - size, idle_block_limit - 1);
    idle_.push_back({memory, size});
    idle_bytes_ += size;
  }
  if (meter_ == nullptr) return;
  meter_->memory_given_back(size);
  meter_->set_idle_memory(idle_bytes_);
}

void MemoryPool::evict(std::uint64_t bytes_to_keep, std::size_t blocks_to_keep) noexcept {
  std::size_t count = 0;
  for (; idle_bytes_ > bytes_to_keep || idle_.size() - count > blocks_to_keep; ++count) {
    destroy_(idle_[count].memory);
    idle_bytes_ -= idle_[count].size;
  }
  idle_.erase(idle_.begin(), idle_.begin() + static_cast<std::ptrdiff_t>(count));
}

bool MemoryPool::trim() noexcept {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) return false;
  evict(0, 0);
  if (meter_ != nullptr) meter_->set_idle_memory(0);
  return true;
}

}  // namespace heddle::detail
