#include "checker/barriers.hpp"

#include <algorithm>
#include <set>

namespace heddle::cpu::checker {
namespace {

/// Past this many in a workgroup, a barrier that already has a suspect gains only a count.
constexpr std::size_t most_suspects = 256;

}  // namespace

void BarrierWatch::arrive(std::uint32_t probe, const ActiveLanes& lanes) {
  probe_ = probe;
  arrived_ += static_cast<std::size_t>(std::popcount(lanes.mask));
  lanes.for_each([&](std::uint32_t local, auto) { states_[local].last_barrier = barrier_; });
}

bool BarrierWatch::depart(const ActiveLanes& lanes) {
  const auto lane = static_cast<std::uint32_t>(std::countr_zero(lanes.mask));
  if (states_[lanes.first_local + lane].last_barrier != barrier_) return false;
  if (arrived_ + returned_ != states_.size()) note_missing();
  ++barrier_;
  arrived_ = 0;
  return true;
}

void BarrierWatch::leave(std::uint32_t probe, const ActiveLanes& lanes) {
  lanes.for_each([&](std::uint32_t local, auto) {
    if (states_[local].exit) return;
    states_[local].exit = probe;
    ++returned_;
  });
}

void BarrierWatch::note_missing() {
  Suspect suspect{probe_, barrier_};
  for (std::size_t local = 0; local < states_.size(); ++local) {
    suspect.present[local] = states_[local].last_barrier == barrier_;
    suspect.missing[local] = !suspect.present[local] && !states_[local].exit;
  }
  const auto same = std::ranges::find_if(suspects_, [&](const Suspect& other) {
    return other.probe == probe_ &&
           (other.missing == suspect.missing || suspects_.size() >= most_suspects);
  });
  if (same != suspects_.end()) {
    ++same->count;
  } else {
    suspects_.push_back(suspect);
  }
}

void BarrierWatch::judge(const Suspect& suspect, std::uint64_t group, Findings& findings) const {
  std::vector<std::uint32_t> present;
  std::set<std::optional<std::uint32_t>> common_exits{std::nullopt};
  for (std::uint32_t local = 0; local < states_.size(); ++local) {
    if (!suspect.present[local]) continue;
    present.push_back(local);
    common_exits.insert(states_[local].exit);
  }
  std::vector<std::uint32_t> running;
  for (std::uint32_t local = 0; local < states_.size(); ++local) {
    const State& state = states_[local];
    if (suspect.missing[local] &&
        (state.last_barrier > suspect.barrier || common_exits.contains(state.exit))) {
      running.push_back(local);
    }
  }
  if (running.empty()) return;
  const auto describe = [&] {
    return std::vector<Sighting>{
        {suspect.probe, {group, present[0]}, {present.size(), present.size() + running.size()}},
        {suspect.probe, {group, running[0]}}};
  };
  findings.add(HEDDLE_REPORT_BARRIER, {suspect.probe}, group, describe, suspect.count);
}

void BarrierWatch::end_group(std::uint64_t group, Findings& findings) {
  for (const Suspect& suspect : suspects_) judge(suspect, group, findings);
  suspects_.clear();
  if (returned_ != 0) std::ranges::fill(states_, State{});
  ++barrier_;
  arrived_ = returned_ = 0;
}

}  // namespace heddle::cpu::checker
