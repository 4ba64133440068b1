#include "schedule/measure.hpp"

#include <numeric>

namespace heddle::detail {
namespace {

struct Timing {
  TimeSpan span;
  TimedBy by = TimedBy::nobody;
};

std::uint64_t busy_time(std::span<const heddle_interval> intervals) {
  return std::transform_reduce(
      intervals.begin(), intervals.end(), std::uint64_t{0}, std::plus(),
      [](heddle_interval each) { return each.end_ns - std::min(each.begin_ns, each.end_ns); });
}

/// The host's clock tells the time of commands only if they are all that the batch does.
Timing time_of(const MeasuredBatch& batch, Range commands, bool whole_batch) {
  const std::uint64_t begin = batch.intervals[commands.begin].begin_ns;
  const std::uint64_t end = batch.intervals[commands.end - 1].end_ns;
  if (begin != 0 && end != 0) {
    return {{static_cast<std::int64_t>(begin), static_cast<std::int64_t>(end)}, TimedBy::device};
  }
  const bool ran = batch.statuses[commands.begin] != HEDDLE_STATUS_CANCELLED;
  return whole_batch && ran ? Timing{batch.service, TimedBy::host} : Timing{};
}

TransferDirection direction_of(const Operation& operation) {
  switch (operation.kind) {
    case Operation::Kind::upload: return TransferDirection::to_device;
    case Operation::Kind::download: return TransferDirection::from_device;
    default: return TransferDirection::within_device;
  }
}

void measure_operation(const MeasuredBatch& batch, Operation& operation, std::size_t first,
                       DeviceMeter& meter) {
  for (Operation::LaunchTally& launch : operation.launches) {
    const Timing timing =
        time_of(batch, {first + launch.commands.begin, first + launch.commands.end},
                batch.operations.size() == 1 && operation.launches.size() == 1);
    if (operation.launches.size() == 1) operation.ran = timing.span;
    launch.record.span = timing.span;
    launch.record.timed_by = timing.by;
    launch.record.queue = batch.queue;
    if (const auto* indirect =
            std::get_if<IndirectCommand>(&operation.commands[launch.commands.begin])) {
      const auto [x, y, z] = indirect->counts;
      launch.record.invocations = std::uint64_t{x} * y * z * launch.group_size;
    }
  }
  for (std::size_t i = 0; i < operation.commands.size(); ++i) {
    const auto* copy = std::get_if<heddle_copy>(&operation.commands[i]);
    const std::size_t index = first + i;
    if (copy == nullptr || batch.statuses[index] == HEDDLE_STATUS_CANCELLED) continue;
    const Timing timing = time_of(batch, {index, index + 1}, batch.intervals.size() == 1);
    meter.record(TransferRecord{.direction = direction_of(operation),
                                .bytes = copy->size,
                                .span = timing.span,
                                .timed_by = timing.by,
                                .queue = batch.queue,
                                .failed = batch.statuses[index] != HEDDLE_STATUS_OK});
  }
}

}  // namespace

void measure_batch(const MeasuredBatch& batch, DeviceMeter& meter) noexcept {
  if (batch.statuses.size() != batch.intervals.size()) return;
  std::optional<std::uint64_t> all_busy;
  std::size_t first = 0;
  for (Operation* operation : batch.operations) {
    const std::size_t count = operation->commands.size();
    measure_operation(batch, *operation, first, meter);
    // A cost includes the way to the device and back, which the batch's operations share.
    if (operation->account) {
      if (!all_busy) all_busy = busy_time(batch.intervals);
      const std::uint64_t busy = busy_time(batch.intervals.subspan(first, count));
      const auto service = static_cast<std::uint64_t>(batch.service.length().count());
      const std::uint64_t overhead = service - std::min(service, *all_busy);
      operation->cost += std::chrono::nanoseconds(busy + overhead / batch.operations.size());
    }
    first += count;
  }
}

void record_end(const Operation& operation) noexcept {
  for (const Operation::LaunchTally& launch : operation.launches) {
    LaunchRecord record = launch.record;
    record.failed = operation.failure != nullptr;
    launch.meter->record(record);
  }
  if (!operation.account || operation.failure) return;
  if (operation.launches.empty()) {
    operation.account->transfer_ns += operation.cost.count();
  } else {
    operation.account->kernel_ns += operation.cost.count();
    ++operation.account->launches;
  }
}

}  // namespace heddle::detail
