#include "checker/races.hpp"

#include <algorithm>
#include <utility>

namespace heddle::cpu::checker {
namespace {

bool conflict(ProbeKind a, ProbeKind b) {
  if (a == ProbeKind::write || b == ProbeKind::write) return true;
  if (is_atomic(a) == is_atomic(b)) return false;
  // A loop around a compare-and-swap starts from a plain read, whose value is only a guess.
  const ProbeKind atomic = is_atomic(a) ? a : b;
  return atomic != ProbeKind::atomic_load && atomic != ProbeKind::atomic_compare;
}

}  // namespace

RaceWatch::RaceWatch(const ProbeTable& table, const RecordFormat& format, BufferShadows& buffers,
                     std::uint32_t invocations, std::uint32_t subgroup_size, Findings& findings)
    : table_(table),
      format_(format),
      buffers_(buffers),
      findings_(findings),
      views_(buffers.views()),
      local_bits_((Record{1} << format.time_shift) - (Record{1} << format.local_shift)),
      subgroup_bits_(local_bits_ & ~(Record{subgroup_size - 1} << format.local_shift)),
      times_(invocations) {
  for (std::size_t index = 0; index < views_.size(); ++index) {
    const WatchedMemory& memory = table.memories[index];
    if (!memory.is_shared) continue;
    shared_.emplace_back(memory.size, memory.grain, has_probe(table, index, is_atomic));
    views_[index] = {.shadow = &shared_.back(), .size = memory.size};
  }
}

/// An earlier workgroup's records of shared memory need no clearing, as they are out of range.
void RaceWatch::begin_group(std::uint64_t group) {
  if (clock_ != 0) std::ranges::fill(times_, Times{});
  clock_ = 0;
  has_acquired_ = false;
  global_fence_ = 0;
  group_ = since_barrier_ = now_ = (group + 1) << format_.group_shift;
  next_group_ = (group + 2) << format_.group_shift;
}

/// Once the clock has passed the last time, all later accesses count as ordered.
void RaceWatch::tick() {
  clock_ = std::min(clock_, format_.last_time()) + 1;
  now_ = group_ + (Record{std::min(clock_, format_.last_time())} << format_.time_shift);
}

void RaceWatch::pass_barrier() {
  tick();
  since_barrier_ = group_ + (Record{clock_} << format_.time_shift);
}

void RaceWatch::pass_subgroup_barrier(const ActiveLanes& lanes) {
  tick();
  lanes.for_each([&](std::uint32_t local, auto) { times_[local].subgroup_barrier = clock_; });
}

void RaceWatch::pass_fence(const Probe& probe, const ActiveLanes& lanes) {
  tick();
  lanes.for_each([&](std::uint32_t local, auto) { times_[local].fence = clock_; });
  if (probe.is_global) global_fence_ = clock_;
}

void RaceWatch::access(std::uint32_t probe, const ActiveLanes& lanes) {
  const Probe& made = table_.probes[probe];
  if (views_[made.memory].shadow == nullptr) return;
  const auto by_kind = [&]<bool is_shared>() {
    if (made.kind == ProbeKind::write) return sweep<is_shared, ProbeKind::write>(probe, lanes);
    if (made.kind == ProbeKind::read) return sweep<is_shared, ProbeKind::read>(probe, lanes);
    sweep<is_shared, ProbeKind::atomic_update>(probe, lanes);
  };
  if (table_.memories[made.memory].is_shared) {
    by_kind.operator()<true>();
  } else {
    by_kind.operator()<false>();
    has_acquired_ |= made.acquires;
    if (made.signals && global_fence_ != 0) {
      buffers_.release_time(format_.group(group_)).store(std::exchange(global_fence_, 0));
    }
  }
  if (clock_ == 0 || (!made.acquires && !made.signals)) return;
  lanes.for_each([&](std::uint32_t local, auto) {
    if (made.signals) times_[local].release = times_[local].fence;
    if (made.acquires) times_[local].acquire = clock_;
  });
}

/// `kind` is `atomic_update` for every atomic operation.
template <bool is_shared, ProbeKind kind>
void RaceWatch::sweep(std::uint32_t probe, const ActiveLanes& lanes) {
  const Probe& made = table_.probes[probe];
  const ShadowView view = views_[made.memory];
  const Shadow& shadow = *view.shadow;
  const Record first = now_ + (Record{lanes.first_local} << format_.local_shift) + probe;
  const Record each_lane = Record{1} << format_.local_shift;
  const std::uint64_t inner_lanes = lanes.mask & lanes.mask << 1 & lanes.mask >> 1;
  const std::uint64_t* const offsets = lanes.values;
  const std::uint64_t faults_before = faults_;
  BufferShadows::Guard guard(buffers_);
  for (const ByteRange range : made.ranges) {
    const std::uint64_t start = view.start + range.offset;
    const std::uint64_t cells = range.size >> shadow.grain_shift;
    for (std::uint64_t rest = lanes.mask; rest != 0; rest &= rest - 1) {
      const auto lane = static_cast<unsigned>(std::countr_zero(rest));
      const std::uint64_t offset = offsets[lane];
      // Of a run of lanes that read one place, the first and last tell all.
      if (kind == ProbeKind::read && (inner_lanes >> lane & 1) != 0 &&
          offset == offsets[lane - 1] && offset == offsets[lane + 1] && faults_ == faults_before) {
        continue;
      }
      faults_before_lane_ = faults_;
      const std::uint64_t first_cell = (start + offset) >> shadow.grain_shift;
      for (std::uint64_t cell = first_cell; cell < first_cell + cells; ++cell) {
        if (!is_shared) guard.hold(shadow.writes() + cell);
        visit<is_shared, kind>({shadow, cell, first + lane * each_lane}, made);
      }
    }
  }
}

template <bool is_shared, ProbeKind kind>
[[gnu::always_inline]] inline void RaceWatch::visit(const Touch& touch, const Probe& probe) {
  Record& write = touch.shadow.writes()[touch.cell];
  Record& read = touch.shadow.reads()[touch.cell];
  Record& earlier_read = touch.shadow.earlier_reads()[touch.cell];
  const auto is_rival = [&](Record record) {
    return is_recent<is_shared>(record) && distance(record, touch.record) != 0;
  };
  if (is_rival(write)) test(write, touch);
  if (kind == ProbeKind::write) {
    if (is_rival(read)) test(read, touch);
    if (read != 0 && is_rival(earlier_read)) test(earlier_read, touch);
    write = touch.record;
    return;
  }
  if (is_shared && write - group_ >= next_group_ - group_) {
    if (probe.kind == ProbeKind::atomic_store) {
      write = touch.record;
    } else if (!table_.memories[probe.memory].has_initialiser) {
      note_uninitialised(touch);
    }
  }
  if (touch.shadow.has_atomics) return remember_among_atomics<is_shared>(touch);
  if (is_rival(read) && (!is_recent<is_shared>(earlier_read) ||
                         distance(read, touch.record) >= distance(earlier_read, touch.record))) {
    earlier_read = read;
  }
  read = touch.record;
}

/// Reads and atomic operations share their two records, and can race with each other.
template <bool is_shared>
void RaceWatch::remember_among_atomics(const Touch& touch) {
  Record& read = touch.shadow.reads()[touch.cell];
  Record& earlier_read = touch.shadow.earlier_reads()[touch.cell];
  const ProbeKind kind = table_.probes[format_.probe(touch.record)].kind;
  const auto weigh = [&](Record record) {
    if (!is_recent<is_shared>(record)) return 0U;
    const bool may_race = conflict(table_.probes[format_.probe(record)].kind, kind);
    const unsigned far = distance(record, touch.record);
    if (may_race && far != 0) test(record, touch);
    return 2 * far + (may_race ? 1 : 0);
  };
  if (read != 0) {
    const unsigned weight = weigh(read);
    if (weight >= std::max(weigh(earlier_read), 1U)) earlier_read = read;
  }
  read = touch.record;
}

inline unsigned RaceWatch::distance(Record a, Record b) const {
  const Record difference = a ^ b;
  if (difference >> format_.group_shift != 0) return 3;
  return ((difference & subgroup_bits_) != 0 ? 1 : 0) + ((difference & local_bits_) != 0 ? 1 : 0);
}

bool RaceWatch::is_ordered(Record earlier, Record later) const {
  const std::uint32_t time = format_.time(earlier);
  const unsigned far = distance(earlier, later);
  if (far == 3) {
    const Probe& first = table_.probes[format_.probe(earlier)];
    const Probe& second = table_.probes[format_.probe(later)];
    return (first.signals && second.polls) || (first.polls && second.signals) ||
           (has_acquired_ && buffers_.has_fences() &&
            time < buffers_.release_time(format_.group(earlier)).load());
  }
  const Times& mine = times_[format_.local(later)];
  const Times& theirs = times_[format_.local(earlier)];
  return (far == 1 && time < std::min(theirs.subgroup_barrier, mine.subgroup_barrier)) ||
         time < std::min(theirs.release, mine.acquire);
}

Sighting RaceWatch::sighting(Record record, const Touch& touch) const {
  const ShadowView& view = views_[table_.probes[format_.probe(record)].memory];
  return {format_.probe(record),
          {format_.group(record), format_.local(record)},
          {(touch.cell << touch.shadow.grain_shift) - view.start, view.size}};
}

void RaceWatch::test(Record earlier, const Touch& touch) {
  const std::uint32_t first = format_.probe(earlier);
  const std::uint32_t second = format_.probe(touch.record);
  if (!conflict(table_.probes[first].kind, table_.probes[second].kind) ||
      is_ordered(earlier, touch.record)) {
    return;
  }
  if (faults_++ != faults_before_lane_ && last_race_ == std::array{second, first}) return;
  last_race_ = {second, first};
  findings_.add(HEDDLE_REPORT_RACE, {second, first}, format_.group(std::max(earlier, group_)), [&] {
    // The one that is later in the grid, or else in the source, leads, whichever ran first.
    const bool leads = distance(earlier, touch.record) == 3 ? earlier > group_ : first > second;
    return std::vector{sighting(leads ? earlier : touch.record, touch),
                       sighting(leads ? touch.record : earlier, touch)};
  });
}

void RaceWatch::note_uninitialised(const Touch& touch) {
  if (faults_++ != faults_before_lane_) return;
  findings_.add(HEDDLE_REPORT_UNINITIALISED, {format_.probe(touch.record)}, format_.group(group_),
                [&] { return std::vector{sighting(touch.record, touch)}; });
}

}  // namespace heddle::cpu::checker
