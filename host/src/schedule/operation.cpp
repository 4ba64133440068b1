#include "schedule/operation.hpp"

#include <fmt/core.h>

#include "schedule/lane.hpp"

namespace heddle::detail {
namespace {

std::string subject_of(const Operation& operation) {
  if (operation.lane == nullptr || operation.kernel) return std::string(operation.label);
  return fmt::format("{} on {}", operation.label, operation.lane->device().info().id);
}

}  // namespace

void HostCopy::run() const noexcept {
  if (target.empty()) return;
  std::memmove(target.data(), source.data(), source.size());
  // Doubles what is there, up to a length that stays in the cache.
  std::size_t period = source.size();
  for (std::size_t done = period; done < target.size();) {
    const std::size_t size = std::min(period, target.size() - done);
    std::memcpy(target.data() + done, target.data(), size);
    done += size;
    if (period < 8192) period = done;
  }
}

std::shared_ptr<Failure> Operation::make_failure(ErrorCode code, std::string_view reason) const {
  return std::make_shared<Failure>(Failure{code, fmt::format("{}: {}", subject_of(*this), reason)});
}

std::shared_ptr<Failure> Operation::follow_failure(const std::shared_ptr<Failure>& cause,
                                                   Need need) const {
  if (need == Need::part) return cause;
  const std::shared_ptr<Failure>& root = cause->cause ? cause->cause : cause;
  auto result = make_failure(root->code, "it needs the result of " + root->message);
  result->cause = root;
  return result;
}

std::shared_ptr<Failure> Operation::make_cancellation() const {
  auto result = make_failure(ErrorCode::cancelled, "it was cancelled");
  result->reported = true;
  return result;
}

void Operation::follow(Operation& earlier, Need need) {
  if (&earlier == this) return;
  if (need != Need::order && earlier.failure && !failure) {
    failure = follow_failure(earlier.failure, need);
  }
  if (!earlier.successors.empty() && earlier.successors.back().operation == this) {
    earlier.successors.back().need = std::max(earlier.successors.back().need, need);
    return;
  }
  const bool blocked = !(earlier.entered_lane && can_queue_behind(earlier));
  predecessors.push_back({earlier.ref(), need});
  earlier.successors.push_back({this, need, blocked});
  blockers += blocked ? 1 : 0;
  ++unfinished;
}

void Operation::release_resources() noexcept {
  successors.clear();
  predecessors.clear();
  uses.clear();
  commands.clear();
  slots.clear();
  bytes.clear();
  temporaries.clear();
  launches.clear();
  account.reset();
  kernel.reset();
}

}  // namespace heddle::detail
