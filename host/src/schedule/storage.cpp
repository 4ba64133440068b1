#include "schedule/storage.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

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

}  // namespace

Storage::Storage(std::uint64_t size, Contents contents)
    : ledger(size, contents == Contents::zeros ? Ledger::only(host_location) : Ledger::everywhere,
             contents == Contents::zeros),
      size_(size),
      zeroed_(contents == Contents::zeros) {}

Storage::Storage(std::span<std::byte> borrowed, bool read_only)
    : ledger(borrowed.size(), Ledger::only(host_location), false),
      size_(borrowed.size()),
      read_only_(read_only),
      host_(borrowed.data()) {}

void Storage::allocate_host() {
  // `calloc` does not touch pages that are fresh from the system, and no aligned call does that.
  std::size_t space = size_ + host_alignment;
  allocation_.reset(zeroed_ ? std::calloc(space, 1) : std::malloc(space));
  void* start = allocation_.get();
  if (start == nullptr) {
    throw Error(ErrorCode::out_of_memory,
                fmt::format("cannot allocate {} bytes of host memory for a buffer", size_));
  }
  if (size_ >= huge_page_threshold) prefer_huge_pages(start, space);
  host_ = static_cast<std::byte*>(std::align(host_alignment, size_, start, space));
}

std::span<std::byte> Storage::host(Range range) {
  const std::lock_guard lock(mutex_);
  if (host_ == nullptr) allocate_host();
  return {host_ + range.begin, range.size()};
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
    replica.memory = channel.device.import(host({0, size_}), read_only_);
  }
  if (!replica.memory.handle) {
    replica.memory = channel.device.create_buffer(size_, HEDDLE_MEMORY_DEVICE);
    replica.placement.location = channel.location;
  }
  replica.placement.buffer = replica.memory.handle.get();
  lock.lock();
  if (const Placement* placed = find(channel)) return *placed;
  return replicas_.emplace_back(std::move(replica)).placement;
}

Placement Storage::move_to(Channel& channel) {
  const Placement placement = place_on(channel);
  home_.store(&channel, std::memory_order_release);
  return placement;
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
