#pragma once

#include "checker/findings.hpp"
#include "checker/shadow.hpp"

namespace heddle::cpu::checker {

/// Finds races, and reads of shared memory that nothing wrote, in one workgroup at a time.
///
/// It judges by what orders two accesses, and not by the order in which they happened to run. A
/// workgroup has a clock that ticks at each barrier and fence. Two accesses are ordered if they are
/// one invocation's, if a barrier that both are subject to lies between their times, or if the
/// first was followed by a fence and a signal, and the second's maker could have seen that.
class RaceWatch {
 public:
  RaceWatch(const ProbeTable& table, const RecordFormat& format, BufferShadows& buffers,
            std::uint32_t invocations, std::uint32_t subgroup_size, Findings& findings);

  void begin_group(std::uint64_t group);
  void access(std::uint32_t probe, const ActiveLanes& lanes);
  void pass_barrier();
  void pass_subgroup_barrier(const ActiveLanes& lanes);
  void pass_fence(const Probe& probe, const ActiveLanes& lanes);

 private:
  /// When an invocation last did each of these.
  struct Times {
    std::uint32_t subgroup_barrier = 0;
    std::uint32_t fence = 0;
    /// The last fence that it has followed with a signal.
    std::uint32_t release = 0;
    std::uint32_t acquire = 0;
  };

  /// One grain of a shadow, and the access that is being made to it.
  struct Touch {
    const Shadow& shadow;
    std::uint64_t cell;
    Record record;
  };

  template <bool is_shared, ProbeKind kind>
  void sweep(std::uint32_t probe, const ActiveLanes& lanes);
  template <bool is_shared, ProbeKind kind>
  void visit(const Touch& touch, const Probe& probe);
  template <bool is_shared>
  void remember_among_atomics(const Touch& touch);

  /// False if a barrier certainly orders it before anything that happens now.
  template <bool is_shared>
  [[nodiscard]] bool is_recent(Record record) const {
    return is_shared ? record - since_barrier_ < next_group_ - since_barrier_
                     : record != 0 && record - group_ >= since_barrier_ - group_;
  }
  /// From 0 for one invocation's, by subgroup and workgroup, to 3 for two workgroups'.
  [[nodiscard]] unsigned distance(Record a, Record b) const;
  [[nodiscard]] bool is_ordered(Record earlier, Record later) const;
  void test(Record earlier, const Touch& touch);
  void note_uninitialised(const Touch& touch);
  [[nodiscard]] Sighting sighting(Record record, const Touch& touch) const;
  void tick();

  const ProbeTable& table_;
  const RecordFormat format_;
  BufferShadows& buffers_;
  Findings& findings_;
  std::deque<Shadow> shared_;
  std::vector<ShadowView> views_;
  /// The bits of a record that tell invocations, and subgroups, of one workgroup apart.
  Record local_bits_;
  Record subgroup_bits_;

  std::vector<Times> times_;
  std::uint32_t clock_ = 0;
  bool has_acquired_ = false;
  /// The time of a global fence that no signal has followed yet, or 0.
  std::uint32_t global_fence_ = 0;
  /// The lowest records of this workgroup, since its last barrier, of this time, and of the next.
  Record group_ = 0;
  Record since_barrier_ = 0;
  Record now_ = 0;
  Record next_group_ = 0;
  /// Rises with each faulty grain. Those of one invocation's access are counted as one.
  std::uint64_t faults_ = 0;
  std::uint64_t faults_before_lane_ = 0;
  std::array<std::uint32_t, 2> last_race_{};
};

}  // namespace heddle::cpu::checker
