#include "runtime/batch.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <heddle/sdk/error.hpp>

#include "runtime/program.hpp"

namespace heddle::cpu {
namespace {

/// Copies and fills are shared out in blocks of this many bytes, at about this cost each.
constexpr std::uint64_t block_size = 4096;
constexpr std::uint64_t block_cost = 512;
/// They poll for a stop after this many bytes, each page of which may have to be faulted in.
constexpr std::uint64_t largest_piece = 4 << 20;

/// Each dispatch's scalars start on this boundary, so that uniform blocks among them are aligned.
constexpr std::size_t scalars_alignment = 16;

std::size_t padded_size(std::span<const std::byte> scalars) {
  return (scalars.size() + scalars_alignment - 1) / scalars_alignment * scalars_alignment;
}

std::byte* address(sdk::Buffer* buffer, std::uint64_t offset) {
  return static_cast<std::byte*>(buffer->host_pointer()) + offset;
}

/// On Linux the steady clock is CLOCK_MONOTONIC.
std::uint64_t monotonic_ns() {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(Clock::now().time_since_epoch()).count());
}

/// No count can pass this device's limit, and a grid with a 0 has no workgroup to run.
sdk::Dim3 read_counts(const sdk::IndirectCounts& indirect) {
  sdk::Dim3 counts{};
  std::memcpy(counts.data(), address(indirect.buffer, indirect.offset), sizeof counts);
  std::copy_n(counts.begin(), indirect.used.size(), indirect.used.begin());
  return counts;
}

/// Calls `write(offset, size)` on pieces of a range of bytes.
template <class Write>
class TransferJob final : public Job {
 public:
  TransferJob(std::uint64_t size, const std::atomic<std::uint32_t>& stop, Write write)
      : Job({(size + block_size - 1) / block_size, block_cost}, stop), size_(size), write_(write) {}

 private:
  void run(std::uint64_t begin, std::uint64_t end, std::byte*) const noexcept override {
    const std::uint64_t last = std::min(end * block_size, size_);
    for (std::uint64_t at = begin * block_size; at < last && !stopped(); at += largest_piece) {
      write_(at, std::min(last - at, largest_piece));
    }
  }

  std::uint64_t size_;
  Write write_;
};

void repeat(std::uint32_t pattern, std::byte* target, std::uint64_t size) {
  if (const std::uint32_t byte = pattern & 0xFF; pattern == byte * 0x01010101) {
    std::memset(target, static_cast<int>(byte), size);
    return;
  }
  std::array<std::uint32_t, cache_line_size / sizeof pattern> line;
  line.fill(pattern);
  for (; size >= sizeof line; size -= sizeof line, target += sizeof line) {
    std::memcpy(target, line.data(), sizeof line);
  }
  std::memcpy(target, line.data(), size);
}

}  // namespace

void Batch::assign(std::span<const sdk::Command> commands, sdk::Completion completion) {
  std::size_t slot_count = 0;
  std::size_t scalars_size = 0;
  for (const sdk::Command& command : commands) {
    if (const auto* dispatch = std::get_if<sdk::Dispatch>(&command)) {
      slot_count += dispatch->slots.size();
      scalars_size += padded_size(dispatch->scalars);
    }
  }
  slots_.clear();
  slots_.reserve(slot_count);
  bindings_.reserve(slot_count);
  scalars_.clear();
  scalars_.reserve(scalars_size);
  commands_.assign(commands.begin(), commands.end());
  for (sdk::Command& command : commands_) {
    if (auto* dispatch = std::get_if<sdk::Dispatch>(&command)) *dispatch = keep(*dispatch);
  }
  statuses_.assign(commands.size(), HEDDLE_STATUS_CANCELLED);
  completion_ = completion;
  stop_.store(0, std::memory_order_relaxed);
}

/// Points a dispatch at copies of its slots and scalars, for which room has been reserved.
sdk::Dispatch Batch::keep(sdk::Dispatch dispatch) {
  const std::size_t expected = static_cast<const Program*>(dispatch.kernel)->slot_count();
  if (dispatch.slots.size() != expected) {
    throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                     "a dispatch has " + std::to_string(dispatch.slots.size()) +
                         " slots, and its kernel takes " + std::to_string(expected));
  }
  slots_.insert(slots_.end(), dispatch.slots.begin(), dispatch.slots.end());
  dispatch.slots = std::span(slots_).last(expected);

  const std::size_t start = scalars_.size();
  scalars_.resize(start + padded_size(dispatch.scalars));
  std::ranges::copy(dispatch.scalars, scalars_.data() + start);
  dispatch.scalars = std::span(scalars_).subspan(start, dispatch.scalars.size());
  return dispatch;
}

void Batch::run(ThreadPool& pool, Scratch& scratch) noexcept {
  const auto stopped = [this] { return stop_.load(std::memory_order_relaxed) != 0; };
  const std::span<heddle_interval> intervals = completion_.intervals();
  std::uint64_t now = intervals.empty() ? 0 : monotonic_ns();
  std::size_t done = 0;
  try {
    while (done < commands_.size() && !stopped()) {
      std::visit([&](const auto& command) { execute(command, pool, scratch); }, commands_[done]);
      if (!intervals.empty()) {
        const std::uint64_t begin = std::exchange(now, monotonic_ns());
        intervals[done] = {begin, now};
      }
      if (!stopped()) statuses_[done++] = HEDDLE_STATUS_OK;
    }
  } catch (const std::exception& error) {
    // But for a program's own errors, only memory can fail here.
    const auto* known = dynamic_cast<const sdk::Error*>(&error);
    statuses_[done] =
        known != nullptr ? known->status() : heddle_status{HEDDLE_STATUS_OUT_OF_MEMORY};
    completion_(statuses_, error.what());
    return;
  }
  completion_(statuses_, done == commands_.size() ? "" : "the work was cancelled");
}

void Batch::execute(sdk::Dispatch dispatch, ThreadPool& pool, Scratch& scratch) {
  if (dispatch.indirect) dispatch.group_count = dispatch.grid = read_counts(*dispatch.indirect);
  // The bytes are this batch's own, and kernels do not write them.
  BindingRange push_constants{const_cast<std::byte*>(dispatch.scalars.data()),
                              dispatch.scalars.size()};
  bindings_.clear();
  for (const sdk::Slot& slot : dispatch.slots) {
    if (slot.buffer != nullptr) {
      bindings_.push_back({address(slot.buffer, slot.offset), slot.size});
    } else if (slot.size == 0) {
      bindings_.push_back({nullptr, 0});
    } else {
      bindings_.push_back({push_constants.data + slot.offset, slot.size});
      push_constants.size = std::min(push_constants.size, slot.offset);
    }
  }
  const EntryArguments arguments{.bindings = bindings_.data(),
                                 .push_constants = push_constants,
                                 .stop = &stop_,
                                 .grid = {dispatch.grid[0], dispatch.grid[1], dispatch.grid[2]}};
  static_cast<const Program*>(dispatch.kernel)->run({dispatch, arguments, stop_, pool, scratch});
}

void Batch::execute(const sdk::Copy& copy, ThreadPool& pool, Scratch& scratch) {
  const std::byte* const source = address(copy.source, copy.source_offset);
  std::byte* const target = address(copy.target, copy.target_offset);
  TransferJob job(copy.size, stop_, [=](std::uint64_t offset, std::uint64_t size) {
    std::memcpy(target + offset, source + offset, size);
  });
  pool.run(job, scratch);
}

void Batch::execute(const sdk::Fill& fill, ThreadPool& pool, Scratch& scratch) {
  std::byte* const target = address(fill.target, fill.offset);
  TransferJob job(fill.size, stop_, [&fill, target](std::uint64_t offset, std::uint64_t size) {
    repeat(fill.pattern, target + offset, size);
  });
  pool.run(job, scratch);
}

}  // namespace heddle::cpu
