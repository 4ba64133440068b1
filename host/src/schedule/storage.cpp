#include "schedule/storage.hpp"

#include <cstdlib>

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "schedule/scheduler.hpp"

namespace heddle::detail {
namespace {

/// A whole number of cache lines, and as much as devices ask of a binding.
constexpr std::size_t host_alignment = 256;

/// Two huge pages, so that one lies wholly inside.
constexpr std::size_t huge_page_threshold = 4 << 20;

/// Kernels sweep whole buffers, which costs far fewer faults and TLB misses on huge pages.
void prefer_huge_pages(void* memory, std::size_t size) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, memory, size) != nullptr) {
    madvise(memory, size / page * page, MADV_HUGEPAGE);
  }
}

/// Clearing more than this would hold the scheduler's lock for too long.
constexpr std::size_t quick_clear_limit = 256 << 10;

/// The process may be allowed much less memory than the machine has, so this stays modest.
constexpr std::uint64_t default_host_pool_size = 512 << 20;

void* allocate_on_host(std::uint64_t size, bool zeroed) {
  // `calloc` does not touch pages that are fresh from the system, and no aligned call does that.
  void* memory = zeroed ? std::calloc(size, 1) : std::malloc(size);
  if (memory == nullptr) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("cannot allocate {} bytes of host memory for a buffer", size));
  }
  if (size >= huge_page_threshold) prefer_huge_pages(memory, size);
  return memory;
}

}  // namespace

MemoryPool make_host_pool(std::optional<std::uint64_t> pool_size) {
  return {pool_size.value_or(default_host_pool_size), PTRDIFF_MAX,
          [](void* memory) { std::free(memory); }};
}

Storage::Storage(std::uint64_t size, Contents contents, MemoryPool& host_pool)
    : ledger(size, contents == Contents::zeros ? Ledger::only(host_location) : Ledger::everywhere,
             contents == Contents::zeros),
      size_(size),
      zeroed_(contents == Contents::zeros),
      host_pool_(&host_pool) {}

Storage::Storage(std::span<std::byte> borrowed, bool read_only, bool defined)
    : ledger(borrowed.size(), defined ? Ledger::only(host_location) : Ledger::everywhere, false),
      size_(borrowed.size()),
      read_only_(read_only),
      host_(borrowed.data()) {}

std::byte* Storage::host_memory(bool patient) {
  std::unique_lock lock(mutex_);
  if (host_ != nullptr) return host_;
  lock.unlock();
  std::size_t space = size_ + host_alignment;
  const bool may_reuse = patient || !zeroed_ || size_ <= quick_clear_limit;
  MemoryPool::Block block = may_reuse ? host_pool_->reuse(space) : nullptr;
  if (!block) {
    block = host_pool_->allocate(
        space, [this](std::uint64_t granted) { return allocate_on_host(granted, zeroed_); });
  } else if (zeroed_) {
    std::memset(block.get(), 0, space);
  }
  lock.lock();
  if (host_ != nullptr) return host_;
  allocation_ = std::move(block);
  void* start = allocation_.get();
  return host_ = static_cast<std::byte*>(std::align(host_alignment, size_, start, space));
}

std::span<std::byte> Storage::host(Range range) {
  return {host_memory(false) + range.begin, range.size()};
}

const Placement* Storage::find(const Channel& channel) const {
  for (const Replica& replica : replicas_) {
    if (replica.placement.channel == &channel) return &replica.placement;
  }
  return nullptr;
}

Placement Storage::place_on(Channel& channel) {
  std::unique_lock lock(mutex_);
  if (const Placement* placed = find(channel)) return *placed;
  // The scheduler takes this lock under its own, so it is not held while a driver allocates.
  lock.unlock();
  Replica replica{.placement = {.channel = &channel}};
  if (channel.device.shares_host_memory()) {
    replica.imported = channel.device.import({host_memory(true), size_}, read_only_);
    replica.placement.buffer = replica.imported.handle.get();
  }
  if (replica.placement.buffer == nullptr) {
    replica.memory = channel.scheduler.allocate(channel, size_);
    replica.placement = {&channel, channel.location, replica.memory.buffer()};
  }
  lock.lock();
  if (const Placement* placed = find(channel)) return *placed;
  return replicas_.emplace_back(std::move(replica)).placement;
}

bool Storage::has_memory_on(const Channel& channel) const {
  const std::lock_guard lock(mutex_);
  const Placement* placed = find(channel);
  return placed != nullptr && placed->location == channel.location;
}

std::optional<Placement> Storage::home() const {
  const Channel* channel = home_.load(std::memory_order_acquire);
  if (channel == nullptr || channel->device.lost()) return std::nullopt;
  const std::lock_guard lock(mutex_);
  return *find(*channel);
}

Placement Storage::holder(Ledger::Locations locations) const {
  const std::lock_guard lock(mutex_);
  Placement found;
  for (const Replica& replica : replicas_) {
    if ((locations & Ledger::only(replica.placement.location)) == 0) continue;
    found = replica.placement;
    if (!found.channel->device.lost()) break;
  }
  return found;
}

}  // namespace heddle::detail
