#include "schedule/tasks.hpp"

#include "api/core.hpp"
#include "api/internals.hpp"
#include "schedule/plan.hpp"

namespace heddle::detail {
namespace {

/// Takes the task only once nothing can throw, since it must not be destroyed under the lock.
Operation& add_task(Plan& plan, TaskPool& pool, std::string_view label,
                    std::function<void()>& task) {
  pool.expect_task();
  Operation& operation = plan.add(Operation::Kind::task, label);
  operation.task_pool = &pool;
  operation.task = std::exchange(task, nullptr);
  plan.include(operation);
  return operation;
}

}  // namespace

Event plan_continuation(Operation& earlier, std::function<void()> task) {
  Plan plan(earlier.scheduler, nullptr);
  Operation& continuation =
      add_task(plan, earlier.scheduler.continuations(), "a continuation", task);
  if (earlier.ref().live() != nullptr) continuation.follow(earlier, Need::order);
  return plan.finish(earlier.owner);
}

Event plan_compile(const std::shared_ptr<Core>& core, std::function<void()> task) {
  Plan plan(core->scheduler(), nullptr);
  add_task(plan, core->scheduler().compilers(), "a compile", task);
  return plan.finish(core);
}

Event plan_whole(const std::shared_ptr<Core>& core, std::string_view label,
                 std::span<const Event> parts) {
  Plan plan(core->scheduler(), nullptr);
  Operation& whole = plan.add(Operation::Kind::host, label);
  for (const Event& event : parts) {
    if (Internals::operation(event) == nullptr) continue;
    Operation& part = *Internals::operation(event);
    // Its failure is reported through the whole.
    part.had_event = false;
    if (part.ref().live() != nullptr) {
      whole.follow(part, Need::part);
    } else if (!whole.failure) {
      whole.failure = part.failure;
    }
  }
  plan.include(whole);
  return plan.finish(core);
}

}  // namespace heddle::detail
