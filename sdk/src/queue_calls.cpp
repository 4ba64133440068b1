#include <heddle/abi/extensions/indirect_dispatch.h>

#include "boundary.hpp"

struct heddle_queue {
  std::unique_ptr<heddle::sdk::Queue> queue;
  bool dispatches_indirectly = false;
  /// The batch being submitted. They keep their capacity, so that a warm submit allocates nothing.
  std::vector<heddle::sdk::Command> commands;
  std::vector<heddle::sdk::Slot> slots;
};

namespace heddle::sdk::detail {
namespace {

/// Short enough that adding it to a clock's time cannot overflow.
constexpr std::chrono::nanoseconds longest_timeout = std::chrono::years(100);

template <class Struct>
Struct read_command(const heddle_command* command) {
  return read_growable(reinterpret_cast<const Struct*>(command));
}

/// The dispatch that a command is or holds, and otherwise all zeros.
heddle_dispatch dispatch_in(const heddle_command* command) {
  if (command->kind == HEDDLE_COMMAND_DISPATCH) return read_command<heddle_dispatch>(command);
  if (command->kind != HEDDLE_COMMAND_INDIRECT_DISPATCH) return {};
  const heddle_dispatch* held = read_command<heddle_indirect_dispatch>(command).dispatch;
  return held != nullptr ? read_growable(held) : heddle_dispatch{};
}

/// `slots` must have room for the command's, so that earlier commands' spans stay valid.
Dispatch convert_dispatch(const heddle_command* command, std::vector<Slot>& slots) {
  const heddle_dispatch dispatch = dispatch_in(command);
  if (dispatch.kernel == nullptr) {
    throw Error(HEDDLE_STATUS_INVALID_ARGUMENT, "a dispatch has no kernel");
  }
  for (const heddle_slot& slot : std::span(dispatch.slots, dispatch.slot_count)) {
    slots.push_back({from_abi(slot.buffer), slot.offset, slot.size});
  }
  return {.kernel = dispatch.kernel->kernel.get(),
          .slots = std::span(slots).last(dispatch.slot_count),
          .scalars = from_abi(dispatch.scalars),
          .first_group = from_abi(dispatch.first_group),
          .group_count = from_abi(dispatch.group_count),
          .grid = from_abi(dispatch.grid),
          .dynamic_shared_memory_size = dispatch.dynamic_shared_memory_size,
          .reporter = Reporter(dispatch.reporter)};
}

Dispatch convert_indirect(const heddle_command* command, std::vector<Slot>& slots) {
  const auto indirect = read_command<heddle_indirect_dispatch>(command);
  if (indirect.counts == nullptr || indirect.counts_offset % sizeof(std::uint32_t) != 0) {
    throw Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                "an indirect dispatch needs a buffer of counts, at a multiple of 4 bytes");
  }
  Dispatch dispatch = convert_dispatch(command, slots);
  dispatch.first_group = dispatch.group_count = dispatch.grid = {};
  const std::span used(indirect.used_counts, indirect.used_counts != nullptr ? 3 : 0);
  std::ranges::fill(used, 0);
  dispatch.indirect = {from_abi(indirect.counts), indirect.counts_offset, used};
  return dispatch;
}

Command convert(const heddle_command* command, heddle_queue& queue) {
  switch (command->kind) {
    case HEDDLE_COMMAND_DISPATCH: return convert_dispatch(command, queue.slots);
    case HEDDLE_COMMAND_INDIRECT_DISPATCH:
      if (!queue.dispatches_indirectly) refuse_unknown("command kind", command->kind);
      return convert_indirect(command, queue.slots);
    case HEDDLE_COMMAND_COPY: {
      const auto copy = read_command<heddle_copy>(command);
      return Copy{from_abi(copy.source), copy.source_offset, from_abi(copy.target),
                  copy.target_offset, copy.size};
    }
    case HEDDLE_COMMAND_FILL: {
      const auto fill = read_command<heddle_fill>(command);
      return Fill{from_abi(fill.target), fill.offset, fill.size, fill.pattern};
    }
    default: refuse_unknown("command kind", command->kind);
  }
}

heddle_status create_queue(heddle_device* device, heddle_queue** queue, const heddle_sink* error) {
  return guard(error, [&] {
    Device& owner = *from_abi(device);
    *queue = new heddle_queue{require(owner.create_queue()), owner.dispatches_indirectly()};
  });
}

void destroy_queue(heddle_queue* queue) { delete queue; }

heddle_status submit_timed(heddle_queue* queue, const heddle_batch* source,
                           heddle_interval* intervals, heddle_ticket* ticket,
                           const heddle_sink* error) {
  return guard(error, [&] {
    const auto batch = read_request(source);
    if (batch.command_count == 0 || batch.completion.complete == nullptr) {
      throw Error(HEDDLE_STATUS_INVALID_ARGUMENT, "a batch needs a command and a completion");
    }
    const std::span commands(batch.commands, batch.command_count);
    std::size_t slot_count = 0;
    for (const heddle_command* command : commands) slot_count += dispatch_in(command).slot_count;
    queue->commands.clear();
    queue->slots.clear();
    queue->slots.reserve(slot_count);
    for (const heddle_command* command : commands) {
      queue->commands.push_back(convert(command, *queue));
    }
    const std::span times(intervals, intervals != nullptr ? commands.size() : 0);
    std::ranges::fill(times, heddle_interval{});
    *ticket = queue->queue->submit(queue->commands, Completion(batch.completion, times));
  });
}

heddle_status submit(heddle_queue* queue, const heddle_batch* batch, heddle_ticket* ticket,
                     const heddle_sink* error) {
  return submit_timed(queue, batch, nullptr, ticket, error);
}

heddle_status wait(heddle_queue* queue, heddle_ticket ticket, std::uint64_t timeout_ns,
                   const heddle_sink* error) {
  std::optional<std::chrono::nanoseconds> timeout;
  if (timeout_ns != HEDDLE_WAIT_FOREVER) {
    timeout.emplace(std::min<std::uint64_t>(timeout_ns, longest_timeout.count()));
  }
  bool completed = false;
  const heddle_status status =
      guard(error, [&] { completed = queue->queue->wait(ticket, timeout); });
  if (status != HEDDLE_STATUS_OK || completed) return status;
  return fail(error, HEDDLE_STATUS_TIMEOUT, "the batch did not complete in time");
}

void cancel(heddle_queue* queue, heddle_ticket ticket) { queue->queue->cancel(ticket); }

}  // namespace

constinit const heddle_queue_calls queue_calls = {.struct_size = sizeof(heddle_queue_calls),
                                                  .create = create_queue,
                                                  .destroy = destroy_queue,
                                                  .submit = submit,
                                                  .wait = wait,
                                                  .cancel = cancel};

constinit const heddle_timestamps_calls timestamps_calls = {
    .struct_size = sizeof(heddle_timestamps_calls), .submit_timed = submit_timed};

}  // namespace heddle::sdk::detail
