#include "runtime/memory.hpp"

#include <cstdlib>
#include <cstring>
#include <string>

#include <sys/mman.h>

#include <heddle/sdk/error.hpp>

namespace heddle::cpu {
namespace {

/// From this size on, the kernel's zero pages are cheaper than clearing a block from the heap.
constexpr std::size_t least_mapped_size = 128 << 10;
constexpr std::size_t huge_page_size = 2 << 20;
/// A multiple of every page size in use.
constexpr std::size_t mapping_unit = 64 << 10;
/// Beyond any address space, and far enough from 2^64 that rounding up cannot wrap.
constexpr std::uint64_t largest_size = std::uint64_t{1} << 60;

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

std::byte* map(std::size_t size) {
  void* block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return block == MAP_FAILED ? nullptr : static_cast<std::byte*>(block);
}

/// Huge pages need an aligned range, so this maps too much and trims both ends.
std::byte* map_huge(std::size_t size) {
  std::byte* const padded = map(size + huge_page_size);
  if (padded == nullptr) return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(padded);
  const std::size_t head = round_up(address, huge_page_size) - address;
  if (head != 0) munmap(padded, head);
  munmap(padded + head + size, huge_page_size - head);
  // Only advice: where the system refuses, small pages serve.
  madvise(padded + head, size, MADV_HUGEPAGE);
  return padded + head;
}

}  // namespace

Memory::Memory(std::uint64_t size) {
  if (size < least_mapped_size) {
    const std::size_t padded = round_up(size == 0 ? 1 : size, cache_line_size);
    block_ = {static_cast<std::byte*>(std::aligned_alloc(cache_line_size, padded)), Release{0}};
    if (block_) std::memset(block_.get(), 0, padded);
  } else if (size <= largest_size) {
    const std::size_t padded = round_up(size, mapping_unit);
    block_ = {padded < huge_page_size ? map(padded) : map_huge(padded), Release{padded}};
  }
  if (!block_) {
    throw sdk::Error(HEDDLE_STATUS_OUT_OF_MEMORY,
                     "out of memory: the system refused " + std::to_string(size) + " bytes");
  }
}

void Memory::Release::operator()(std::byte* block) const noexcept {
  if (mapped_size == 0) {
    std::free(block);
  } else {
    munmap(block, mapped_size);
  }
}

}  // namespace heddle::cpu
