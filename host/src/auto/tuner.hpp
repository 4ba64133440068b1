#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "schedule/account.hpp"

namespace heddle::detail {

/// Learns which of several devices runs one kernel soonest, for each size of launch. It tries each
/// on launches that the application makes anyway. Safe to use from any thread.
class Tuner {
 public:
  /// Launches within a factor of two in both count as one size.
  struct Size {
    Size(std::uint64_t invocations, std::uint64_t bytes);
    auto operator<=>(const Size&) const = default;

    int invocation_bits;
    int byte_bits;
  };

  /// One bit for each candidate.
  using Candidates = std::uint64_t;

  struct Pick {
    std::size_t candidate = 0;
    /// Who pays for the launch.
    std::shared_ptr<Account> account;
  };

  struct Explanation {
    std::optional<std::size_t> candidate;
    /// For each candidate, why it is chosen or is not.
    std::vector<std::string> reasons;
  };

  /// Candidates are tried in order, and the first is used while nothing is known.
  explicit Tuner(std::size_t candidates) : candidates_(candidates) {}

  /// The device for a launch that is about to be made. Nothing if all have refused the size. A
  /// launch that is `lasting`, as in a graph, is no trial and has no account.
  [[nodiscard]] std::optional<Pick> pick(Size size, Candidates usable, bool lasting);

  /// The candidate could not start a launch of this size. It is asked again once all have refused.
  void note_refusal(Size size, std::size_t candidate, std::string reason);

  /// What `pick` would say.
  [[nodiscard]] Explanation explain(Size size, Candidates usable);

 private:
  struct Standing {
    /// Launches that follow one on the same device.
    std::shared_ptr<Account> steady = std::make_shared<Account>();
    /// The others, which may have had to move their buffers once and for all.
    std::shared_ptr<Account> moving = std::make_shared<Account>();
    int trial_launches_left = 0;
    /// What has run elsewhere since its last launch.
    std::int64_t launches_missed = 0;
    double time_missed = 0;
    std::string refusal;
  };

  struct Contest {
    std::vector<Standing> standings;
    std::optional<std::size_t> last;
  };

  enum class Ground { trial, no_times_yet, fastest, near_fastest };

  struct Verdict {
    std::size_t candidate;
    Ground ground;
  };

  [[nodiscard]] Contest& contest_for(Size size);
  [[nodiscard]] static std::optional<Verdict> decide(const Contest& contest, Candidates usable,
                                                     bool may_try);
  static void schedule_trials(Contest& contest, std::size_t winner);

  std::size_t candidates_;
  std::mutex mutex_;
  std::map<Size, Contest> contests_;
};

}  // namespace heddle::detail
