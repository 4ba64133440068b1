#pragma once

#include <algorithm>
#include <cstdlib>

#include <sys/mman.h>

#include "bench/workloads/workload.hpp"

namespace heddle::bench {

/// A copy of a buffer, aligned and on huge pages as Heddle's are, so that memory favours no side.
class HostData {
 public:
  explicit HostData(const Data& data) : size_(data.bytes().size()) {
    constexpr std::size_t page = 4096;
    const std::size_t room = (size_ / page + 1) * page;
    memory_.reset(static_cast<std::byte*>(std::aligned_alloc(page, room)));
    if (!memory_) throw std::bad_alloc();
    madvise(memory_.get(), room, MADV_HUGEPAGE);
    std::ranges::copy(data.bytes(), memory_.get());
  }

  [[nodiscard]] std::span<std::byte> bytes() const { return {memory_.get(), size_}; }

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  std::unique_ptr<std::byte, Free> memory_;
  std::size_t size_;
};

/// What a native or CUDA launch takes: a pointer to each buffer's address and then to each scalar.
/// Last comes the number of workgroups along x, for a loop that has no other way to know its
/// length.
class ArgumentPointers {
 public:
  ArgumentPointers() = default;
  ArgumentPointers(std::vector<void*> addresses, const Workload& workload)
      : addresses_(std::move(addresses)), scalars_(workload.scalar_words()) {
    scalars_.push_back(workload.groups.x);
    for (void*& address : addresses_) pointers_.push_back(&address);
    for (std::uint32_t& scalar : scalars_) pointers_.push_back(&scalar);
  }

  [[nodiscard]] void** get() { return pointers_.data(); }

 private:
  std::vector<void*> addresses_;
  Words scalars_;
  std::vector<void*> pointers_;
};

}  // namespace heddle::bench
