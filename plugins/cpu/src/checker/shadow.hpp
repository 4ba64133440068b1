// What the race detector remembers of each piece of memory.
#pragma once

#include <atomic>
#include <deque>

#include "entry.hpp"
#include "probes.hpp"
#include "runtime/memory.hpp"

namespace heddle::cpu::checker {

/// An access, from the high bits down: its workgroup plus one, the time within that, its local
/// index and its probe. 0 is none.
using Record = std::uint64_t;

/// Where the fields of a dispatch's records lie. The time gets the bits that are left.
struct RecordFormat {
  /// Throws `sdk::Error` if too few are.
  RecordFormat(std::size_t probes, std::uint32_t invocations, sdk::Dim3 grid);

  [[nodiscard]] std::uint32_t probe(Record record) const { return field(record, 0, local_shift); }
  [[nodiscard]] std::uint32_t local(Record record) const {
    return field(record, local_shift, time_shift);
  }
  [[nodiscard]] std::uint32_t time(Record record) const {
    return field(record, time_shift, group_shift);
  }
  [[nodiscard]] std::uint64_t group(Record record) const { return (record >> group_shift) - 1; }
  [[nodiscard]] std::uint32_t last_time() const { return time(~Record{0}); }

  unsigned local_shift;
  unsigned time_shift;
  unsigned group_shift = 0;
  std::uint64_t groups = 0;

 private:
  static std::uint32_t field(Record record, unsigned low, unsigned high) {
    return static_cast<std::uint32_t>((record & ((Record{1} << high) - 1)) >> low);
  }
};

/// Three records for each grain of a stretch of memory. They are kept apart, and take up no room
/// until they are written, so memory that is only written costs one.
class Shadow {
 public:
  Shadow(std::uint64_t size, std::uint32_t grain, bool with_atomics);

  const unsigned grain_shift;
  const bool has_atomics;
  /// The last plain write.
  [[nodiscard]] Record* writes() const { return records(writes_); }
  /// The last read or atomic operation.
  [[nodiscard]] Record* reads() const { return records(reads_); }
  /// Of the ones before that, the one from furthest away. Whatever races with any of them races
  /// with one of these two.
  [[nodiscard]] Record* earlier_reads() const { return records(earlier_reads_); }

 private:
  static Record* records(const Memory& plane) { return reinterpret_cast<Record*>(plane.data()); }

  Memory writes_;
  Memory reads_;
  Memory earlier_reads_;
};

/// How one `WatchedMemory` lies in a shadow. It has none if the kernel cannot change it.
struct ShadowView {
  const Shadow* shadow = nullptr;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

/// The shadows of a dispatch's buffers, which its threads share. Bindings that overlap share one.
class BufferShadows {
 public:
  BufferShadows(const ProbeTable& table, const BindingRange* bindings, const RecordFormat& format);

  /// One for each of the table's memories.
  [[nodiscard]] const std::vector<ShadowView>& views() const { return views_; }
  /// The time of a workgroup's last global fence that a signal has followed. Only for a kernel that
  /// has one.
  [[nodiscard]] std::atomic_ref<std::uint32_t> release_time(std::uint64_t group) const {
    return std::atomic_ref(reinterpret_cast<std::uint32_t*>(fence_times_.data())[group]);
  }
  [[nodiscard]] bool has_fences() const { return fence_times_.data() != nullptr; }

  /// Holds one run of records at a time for the calling thread.
  class Guard {
   public:
    explicit Guard(BufferShadows& shadows) : shadows_(shadows) {}
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { release(); }

    void hold(const Record* write) {
      const std::uintptr_t run = reinterpret_cast<std::uintptr_t>(write) / run_size;
      if (run != run_) move_to(run);
    }

   private:
    void move_to(std::uintptr_t run);
    void release();

    BufferShadows& shadows_;
    std::uintptr_t run_ = 0;
  };

 private:
  static constexpr std::uintptr_t run_size = 4096;
  /// Prime, so that threads a power of two apart do not meet.
  static constexpr std::size_t lock_count = 509;

  struct alignas(cache_line_size) RunLock {
    std::atomic_flag held;
  };

  std::deque<Shadow> shadows_;
  std::vector<ShadowView> views_;
  Memory fence_times_;
  std::vector<RunLock> locks_{lock_count};
};

/// Whether any probe of the memory is of such a kind.
[[nodiscard]] bool has_probe(const ProbeTable& table, std::size_t memory, bool (*is)(ProbeKind));

}  // namespace heddle::cpu::checker
