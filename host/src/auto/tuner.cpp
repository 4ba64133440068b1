#include "auto/tuner.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

namespace heddle::detail {
namespace {

/// A trial is one launch to move in, and this many to time.
constexpr int trial_length = 3;
/// A trial ends early for a device that is this much slower than another.
constexpr double hopeless_ratio = 4;
/// Moving the work takes a gain of at least this much.
constexpr double worthwhile_ratio = 1.1;
/// A loser is tried again after the winner has run this many times as long as the trial would.
constexpr double retrial_ratio = 50;
constexpr std::int64_t fewest_launches_between_trials = 64;
/// More than can be in flight, so a trial that has no times by then has failed.
constexpr std::int64_t launches_before_giving_up = 8192;
/// Older launches count for less and less, so that a device which gets slower loses its place.
constexpr std::int64_t remembered_launches = 32;

/// Nanoseconds a launch, or 0.
double mean_cost(const Account& account) {
  const std::int64_t launches = account.launches;
  if (launches == 0) return 0;
  return static_cast<double>(account.kernel_ns + account.transfer_ns) /
         static_cast<double>(launches);
}

void forget_half(Account& account) {
  const std::int64_t launches = account.launches;
  if (launches < 2 * remembered_launches) return;
  account.launches -= launches / 2;
  account.kernel_ns -= account.kernel_ns / launches * (launches / 2);
  account.transfer_ns -= account.transfer_ns / launches * (launches / 2);
}

std::string describe_cost(const Account& account) {
  const std::int64_t launches = account.launches;
  if (launches == 0) return "it has not been timed at this size yet";
  return fmt::format(
      "a launch takes {:.3g} ms, of which transfers take {:.3g} ms", mean_cost(account) / 1e6,
      static_cast<double>(account.transfer_ns) / static_cast<double>(launches) / 1e6);
}

}  // namespace

Tuner::Size::Size(std::uint64_t invocations, std::uint64_t bytes)
    : invocation_bits(static_cast<int>(std::bit_width(invocations))),
      byte_bits(static_cast<int>(std::bit_width(bytes))) {}

Tuner::Contest& Tuner::contest_for(Size size) {
  Contest& contest = contests_[size];
  while (contest.standings.size() < candidates_) {
    contest.standings.push_back({.trial_launches_left = trial_length});
  }
  return contest;
}

std::optional<Tuner::Verdict> Tuner::decide(const Contest& contest, Candidates usable,
                                            bool may_try) {
  const auto cost = [&](std::size_t i) { return mean_cost(*contest.standings[i].steady); };
  const auto is_open = [&](std::size_t i) {
    return (usable >> i & 1) != 0 && contest.standings[i].refusal.empty();
  };
  std::optional<std::size_t> first;
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < contest.standings.size(); ++i) {
    if (!is_open(i)) continue;
    if (!first) first = i;
    if (cost(i) > 0 && (!best || cost(i) < cost(*best))) best = i;
  }
  if (!first) return std::nullopt;
  for (std::size_t i = *first; may_try && i < contest.standings.size(); ++i) {
    if (!is_open(i) || contest.standings[i].trial_launches_left == 0) continue;
    if (!best || cost(i) <= hopeless_ratio * cost(*best)) return Verdict{i, Ground::trial};
  }
  if (!best) return Verdict{*first, Ground::no_times_yet};
  if (const std::size_t last = contest.last.value_or(*best);
      last != *best && is_open(last) && cost(last) > 0 &&
      cost(last) < worthwhile_ratio * cost(*best)) {
    return Verdict{last, Ground::near_fastest};
  }
  return Verdict{*best, Ground::fastest};
}

void Tuner::schedule_trials(Contest& contest, std::size_t winner) {
  const Standing& leader = contest.standings[winner];
  for (Standing& other : contest.standings) {
    if (&other == &leader) continue;
    ++other.launches_missed;
    other.time_missed += mean_cost(*leader.steady);
    const double trial_cost = trial_length * mean_cost(*other.steady) + mean_cost(*other.moving) +
                              mean_cost(*leader.moving);
    const std::int64_t wait =
        other.steady->launches == 0 ? launches_before_giving_up : fewest_launches_between_trials;
    if (other.launches_missed >= wait && other.time_missed >= retrial_ratio * trial_cost) {
      other = {.trial_launches_left = trial_length};
    }
  }
}

std::optional<Tuner::Pick> Tuner::pick(Size size, Candidates usable, bool lasting) {
  const std::lock_guard lock(mutex_);
  Contest& contest = contest_for(size);
  const std::optional<Verdict> verdict = decide(contest, usable, !lasting);
  if (!verdict) {
    for (Standing& standing : contest.standings) standing.refusal.clear();
    return std::nullopt;
  }
  if (lasting) return Pick{verdict->candidate};
  Standing& chosen = contest.standings[verdict->candidate];
  const bool steady = std::exchange(contest.last, verdict->candidate) == verdict->candidate;
  if (steady && chosen.trial_launches_left > 0) --chosen.trial_launches_left;
  chosen.launches_missed = 0;
  chosen.time_missed = 0;
  if (verdict->ground != Ground::trial) schedule_trials(contest, verdict->candidate);
  const std::shared_ptr<Account>& account = steady ? chosen.steady : chosen.moving;
  forget_half(*account);
  return Pick{verdict->candidate, account};
}

void Tuner::note_refusal(Size size, std::size_t candidate, std::string reason) {
  const std::lock_guard lock(mutex_);
  contest_for(size).standings[candidate].refusal = std::move(reason);
}

Tuner::Explanation Tuner::explain(Size size, Candidates usable) {
  const std::lock_guard lock(mutex_);
  const Contest& contest = contest_for(size);
  Explanation explanation;
  for (const Standing& standing : contest.standings) {
    explanation.reasons.push_back(standing.refusal.empty() ? describe_cost(*standing.steady)
                                                           : standing.refusal);
  }
  if (const std::optional<Verdict> verdict = decide(contest, usable, true)) {
    static constexpr std::array grounds{
        "it is being tried", "it comes first while there are no times", "it is the fastest",
        "it has the data, and is within a tenth of the fastest"};
    explanation.candidate = verdict->candidate;
    std::string& reason = explanation.reasons[verdict->candidate];
    reason = fmt::format("{}: {}", grounds[static_cast<std::size_t>(verdict->ground)], reason);
  }
  return explanation;
}

}  // namespace heddle::detail
