#include "checker/shadow.hpp"

#include <algorithm>
#include <bit>
#include <thread>

#include <fmt/core.h>

#include <heddle/sdk/error.hpp>

#include "runtime/spin.hpp"

namespace heddle::cpu::checker {
namespace {

constexpr unsigned least_time_bits = 8;
/// One less than a time's type has, which can then count past the last.
constexpr unsigned most_time_bits = 31;

unsigned bits_for(std::uint64_t highest) { return static_cast<unsigned>(std::bit_width(highest)); }

struct BoundMemory {
  std::uintptr_t begin;
  std::uintptr_t end;
  std::size_t index;
};

}  // namespace

RecordFormat::RecordFormat(std::size_t probes, std::uint32_t invocations, sdk::Dim3 grid)
    : local_shift(bits_for(probes)), time_shift(local_shift + bits_for(invocations - 1)) {
  const std::uint64_t most_groups = (std::uint64_t{1} << (64 - least_time_bits - time_shift)) - 2;
  if (__builtin_mul_overflow(std::uint64_t{grid[0]} * grid[1], grid[2], &groups) ||
      groups > most_groups) {
    throw sdk::Error(HEDDLE_STATUS_LIMIT_EXCEEDED,
                     fmt::format("a grid of {} x {} x {} is above the limit of {} workgroups for "
                                 "checking this kernel",
                                 grid[0], grid[1], grid[2], most_groups));
  }
  group_shift = std::min(64 - bits_for(groups + 1), time_shift + most_time_bits);
}

Shadow::Shadow(std::uint64_t size, std::uint32_t grain, bool with_atomics)
    : grain_shift(static_cast<unsigned>(std::countr_zero(grain))),
      has_atomics(with_atomics),
      writes_((size / grain + 1) * sizeof(Record)),
      reads_((size / grain + 1) * sizeof(Record)),
      earlier_reads_((size / grain + 1) * sizeof(Record)) {}

bool has_probe(const ProbeTable& table, std::size_t memory, bool (*is)(ProbeKind)) {
  return std::ranges::any_of(
      table.probes, [&](const Probe& probe) { return probe.memory == memory && is(probe.kind); });
}

BufferShadows::BufferShadows(const ProbeTable& table, const BindingRange* bindings,
                             const RecordFormat& format)
    : views_(table.memories.size()) {
  std::vector<BoundMemory> bound;
  for (std::size_t index = 0; index < table.memories.size(); ++index) {
    if (table.memories[index].is_shared) continue;
    const BindingRange range = bindings[table.memories[index].slot];
    const auto begin = reinterpret_cast<std::uintptr_t>(range.data);
    if (range.size != 0) bound.push_back({begin, begin + range.size, index});
  }
  std::ranges::sort(bound, {}, &BoundMemory::begin);

  for (auto first = bound.begin(), last = first; first != bound.end(); first = last) {
    std::uintptr_t end = first->end;
    std::uint64_t alignments = 0;
    bool changes = false;
    bool has_atomics = false;
    for (; last != bound.end() && last->begin < end; ++last) {
      end = std::max(end, last->end);
      alignments |= table.memories[last->index].grain | (last->begin - first->begin);
      changes |= has_probe(table, last->index, changes_memory);
      has_atomics |= has_probe(table, last->index, is_atomic);
    }
    if (!changes) continue;
    const Shadow& shadow =
        shadows_.emplace_back(end - first->begin, 1U << std::countr_zero(alignments), has_atomics);
    for (auto memory = first; memory != last; ++memory) {
      views_[memory->index] = {&shadow, memory->begin - first->begin, memory->end - memory->begin};
    }
  }
  if (std::ranges::any_of(table.probes, &Probe::is_global)) {
    fence_times_ = Memory(format.groups * sizeof(std::uint32_t));
  }
}

void BufferShadows::Guard::move_to(std::uintptr_t run) {
  release();
  std::atomic_flag& held = shadows_.locks_[run % lock_count].held;
  while (held.test_and_set(std::memory_order_acquire)) {
    const auto is_free = [&] { return !held.test(std::memory_order_relaxed); };
    if (!spin_until(std::chrono::microseconds(5), is_free)) std::this_thread::yield();
  }
  run_ = run;
}

void BufferShadows::Guard::release() {
  if (run_ != 0) shadows_.locks_[run_ % lock_count].held.clear(std::memory_order_release);
}

}  // namespace heddle::cpu::checker
