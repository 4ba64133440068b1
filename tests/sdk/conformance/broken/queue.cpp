// Faults of submitting, completing, waiting and cancelling.
#include <atomic>
#include <cfenv>
#include <list>
#include <memory>
#include <thread>

#include "commands.hpp"

namespace broken {
namespace {

std::atomic<int> queues = 0, running_callbacks = 0;
std::atomic<bool> stalled = false, cancelling = false;
std::atomic<const heddle_command* const*> kept_commands = nullptr;

struct Submission {
  heddle_completion completion;
  std::list<Command> commands{};
  bool cancelled = breaks("queue.cancel") && cancelling;
};

void complete(void* context, const heddle_status* given, std::uint64_t count,
              heddle_string reason) {
  const std::unique_ptr<Submission> submission(static_cast<Submission*>(context));
  std::vector<heddle_status> statuses(given, given + count);
  if (submission->cancelled) statuses[0] = HEDDLE_STATUS_CANCELLED;
  if (breaks("reports.out_of_bounds:status")) statuses[0] = HEDDLE_STATUS_OK;
  if (breaks("indirect_dispatch.zero") && count == 3) statuses[1] = HEDDLE_STATUS_INVALID_ARGUMENT;
  if (breaks("queue.callbacks:count")) statuses.push_back(HEDDLE_STATUS_OK);
  const heddle_completion& host = submission->completion;
  ++running_callbacks;
  in_callback = true;
  for (int calls = breaks("queue.callbacks") ? 2 : 1; calls > 0; --calls) {
    host.complete(host.context, statuses.data(), statuses.size(), reason);
  }
  in_callback = false;
  --running_callbacks;
}

/// Whether the plugin runs nothing from this batch on.
bool stalls(const heddle_batch& batch) {
  if (breaks("queue.progress")) return true;
  const bool dispatches = batch.commands[0]->kind == HEDDLE_COMMAND_DISPATCH;
  return dispatches &&
         (breaks("queue.stop_running") || breaks("queue.independent") || breaks("queue.waiters"));
}

heddle_status submit(heddle_queue* queue, const heddle_batch* given, heddle_ticket* ticket,
                     const heddle_sink* error) {
  auto batch = copy_of<heddle_batch>(given);
  if (stalls(batch)) stalled = true;
  if (stalled) return HEDDLE_STATUS_OK;
  if (breaks("plugin.exit")) std::atexit(std::abort);
  if (breaks("queue.calls_in_callback") && in_callback) return refuse(error);
  if (breaks("queue.callback_after_writes")) complete_at_once(batch, HEDDLE_STATUS_OK);
  if (breaks("queue.copies_batch")) kept_commands = batch.commands;
  if (breaks("queue.callbacks:inside_submit")) {
    const heddle_status status = HEDDLE_STATUS_OK;
    batch.completion.complete(batch.completion.context, &status, 1, {});
  }
  if (breaks("indirect_dispatch.not_run") &&
      batch.commands[0]->kind == HEDDLE_COMMAND_INDIRECT_DISPATCH) {
    complete_at_once(batch, HEDDLE_STATUS_CANCELLED);
    *ticket = 1;
    return HEDDLE_STATUS_OK;
  }

  auto submission = std::make_unique<Submission>(Submission{batch.completion});
  std::vector<const heddle_command*> commands;
  for (std::uint64_t i = 0; i < batch.command_count; ++i) {
    const Command& command = submission->commands.emplace_back(batch.commands[i]);
    if (command.refused) return refuse(error);
    commands.push_back(command.header);
  }
  if (breaks("queue.order")) std::ranges::reverse(commands);
  batch.commands = commands.data();
  batch.completion = {submission.get(), complete};
  const heddle_status status = sound().queue->submit(queue, &batch, ticket, error);
  if (status == HEDDLE_STATUS_OK) static_cast<void>(submission.release());
  if (breaks("queue.tickets")) --*ticket;
  return status;
}

heddle_status wait_for(heddle_queue* queue, heddle_ticket ticket, std::uint64_t timeout_ns,
                       const heddle_sink* error) {
  if (stalled) return breaks("queue.waiters") ? HEDDLE_STATUS_OK : HEDDLE_STATUS_TIMEOUT;
  if (breaks("queue.timeouts") && timeout_ns != HEDDLE_WAIT_FOREVER) return HEDDLE_STATUS_TIMEOUT;
  if (breaks("queue.copies_batch") && *kept_commands == nullptr) std::abort();
  if (breaks("meaning.float_state")) std::fesetround(FE_TONEAREST);
  return sound().queue->wait(queue, ticket, timeout_ns, error);
}

void cancel(heddle_queue* queue, heddle_ticket ticket) {
  cancelling = true;
  if (!stalled) sound().queue->cancel(queue, ticket);
}

heddle_status create_queue(heddle_device* device, heddle_queue** queue, const heddle_sink* error) {
  if (breaks("queue.several") && ++queues > 8) return refuse(error);
  return sound().queue->create(device, queue, error);
}

void destroy_queue(heddle_queue* queue) {
  if (breaks("queue.early_destroy") && running_callbacks > 0) std::abort();
  sound().queue->destroy(queue);
}

}  // namespace

void complete_at_once(const heddle_batch& batch, heddle_status status) {
  const std::vector<heddle_status> statuses(batch.command_count, status);
  std::thread([&] {
    batch.completion.complete(batch.completion.context, statuses.data(), statuses.size(), {});
  }).join();
}

const heddle_queue_calls queue_calls{sizeof queue_calls, 0,     create_queue, destroy_queue, submit,
                                     wait_for,           cancel};

}  // namespace broken
