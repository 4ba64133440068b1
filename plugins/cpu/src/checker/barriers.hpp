#pragma once

#include <bitset>

#include "checker/findings.hpp"

namespace heddle::cpu::checker {

/// Finds barriers that only some of a workgroup's running invocations reach.
///
/// An invocation that misses one on its way to an early `return` is not running. Which arm of a
/// branch goes first is our choice, so that is known only when the workgroup has ended.
class BarrierWatch {
 public:
  explicit BarrierWatch(std::uint32_t invocations) : states_(invocations) {}

  void arrive(std::uint32_t probe, const ActiveLanes& lanes);
  /// True for the first to leave a barrier, by when all that will reach it have.
  bool depart(const ActiveLanes& lanes);
  void leave(std::uint32_t probe, const ActiveLanes& lanes);
  /// Makes it ready for the next workgroup.
  void end_group(std::uint64_t group, Findings& findings);

 private:
  using Invocations = std::bitset<1024>;

  struct State {
    /// Barriers are numbered from 1 as they are passed.
    std::uint64_t last_barrier = 0;
    /// The probe of its early return.
    std::optional<std::uint32_t> exit;
  };

  struct Suspect {
    std::uint32_t probe;
    std::uint64_t barrier;
    Invocations present;
    Invocations missing;
    std::uint64_t count = 1;
  };

  void note_missing();
  void judge(const Suspect& suspect, std::uint64_t group, Findings& findings) const;

  std::vector<State> states_;
  /// The barrier that is gathering invocations, and how many it has.
  std::uint64_t barrier_ = 1;
  std::uint32_t probe_ = 0;
  std::size_t arrived_ = 0;
  std::size_t returned_ = 0;
  std::vector<Suspect> suspects_;
};

}  // namespace heddle::cpu::checker
