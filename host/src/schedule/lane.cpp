#include "schedule/lane.hpp"

#include <fmt/core.h>

#include "schedule/measure.hpp"
#include "schedule/scheduler.hpp"

namespace heddle::detail {
namespace {

/// A device's timestamp costs about what a small command does. So of the bursts, which are batches
/// of many small commands, only the first few are timed and then one in every so many.
constexpr std::size_t least_burst_commands = 16;
constexpr std::uint64_t most_small_invocations = 1 << 14;
constexpr std::uint64_t most_small_bytes = 64 << 10;
constexpr std::uint64_t first_timed_bursts = 8;
constexpr std::uint64_t burst_period = 31;

/// False too if `auto` needs its time.
bool is_small(const Operation* operation) {
  const auto launches_few = [](const Operation::LaunchTally& launch) {
    return launch.record.invocations <= most_small_invocations;
  };
  const auto moves_little = []<class Each>(const Each& command) {
    if constexpr (requires { command.size; }) return command.size <= most_small_bytes;
    return std::is_same_v<Each, heddle_dispatch>;
  };
  return !operation->account && std::ranges::all_of(operation->launches, launches_few) &&
         std::ranges::all_of(operation->commands, [&](const Command& command) {
           return std::visit(moves_little, command);
         });
}

bool succeeded(heddle_status status) { return status == HEDDLE_STATUS_OK; }

std::optional<std::size_t> first_command_with_reports(const Operation& operation) {
  for (const Operation::LaunchTally& launch : operation.launches) {
    if (launch.witness && launch.witness->has_reports()) return launch.commands.begin;
  }
  return std::nullopt;
}

const heddle_command* lend_command(Command& command) {
  return std::visit(
      []<class Each>(Each& each) {
        if constexpr (std::is_same_v<Each, IndirectCommand>) {
          each.call.dispatch = &each.dispatch;
          each.call.used_counts = each.counts.data();
          return &each.call.command;
        } else {
          return &each.command;
        }
      },
      command);
}

}  // namespace

// Cancelling names a batch and may stop any command of it part-way, so where running work can be
// stopped each operation is a batch of its own. So it is where only the host's clock can time it.
// Elsewhere two batches keep a device busy: it runs one while the other is recorded.
Lane::Lane(Scheduler& scheduler, Accelerator& device, std::uint32_t number)
    : scheduler_(scheduler),
      device_(device),
      number_(number),
      batch_limit_(device.info().has(Feature::stop_running) || !device.submit_timed() ? 1 : 256),
      batches_(batch_limit_ == 1 ? 32 : 2),
      queue_(device.create_queue()) {
  for (Batch& batch : batches_) {
    batch.operations.reserve(batch_limit_);
    batch.intervals.reserve(batch_limit_);
  }
  commands_.reserve(batch_limit_);
}

void Lane::gather(std::size_t index) {
  Batch& batch = batches_[index];
  batch.operations.clear();
  batch.ticket = 0;
  batch.cancelled = false;
  commands_.clear();
  do {
    Operation& operation = pop(waiting_);
    operation.batch = index;
    batch.operations.push_back(&operation);
    for (Command& command : operation.commands) commands_.push_back(lend_command(command));
    if (operation.alone) break;
    // A batch completes as one, and whoever waits for a download should not wait for later kernels.
    // Two devices that swap halos would take turns.
    const auto downloads = [](const Operation& each) {
      return each.kind == Operation::Kind::download;
    };
    if (downloads(operation) && !waiting_.empty() && !downloads(waiting_.front())) break;
  } while (!waiting_.empty() && batch.operations.size() < batch_limit_);
  batch.intervals.assign(commands_.size(), {});
  batch.submitted = meter_now();
}

bool Lane::should_time(const Batch& batch) {
  // A device that is given single operations has no timestamps, or reads the host's own clock.
  if (batch_limit_ == 1 || commands_.size() < least_burst_commands || device_.meter().is_traced() ||
      !std::ranges::all_of(batch.operations, is_small)) {
    return true;
  }
  return ++bursts_ <= first_timed_bursts || bursts_ % burst_period == 0;
}

bool Lane::submit(std::unique_lock<std::mutex>& lock) {
  if (waiting_.empty() || submitting_ || in_flight_ == batches_.size()) return false;
  if (device_.lost()) {
    fail(waiting_.front(), HEDDLE_STATUS_DEVICE_LOST, "the device has been lost");
    return true;
  }
  const std::size_t index = (oldest_ + in_flight_++) % batches_.size();
  Batch& batch = batches_[index];
  gather(index);
  const heddle_batch request{.struct_size = sizeof request,
                             .commands = commands_.data(),
                             .command_count = commands_.size(),
                             .completion = {this, complete}};
  Sink reason;
  heddle_ticket ticket = 0;
  const auto timed = should_time(batch) ? device_.submit_timed() : nullptr;
  submitting_ = true;
  lock.unlock();
  const heddle_status status =
      timed ? timed(queue_.get(), &request, batch.intervals.data(), &ticket, reason.get())
            : device_.plugin().queue.submit(queue_.get(), &request, &ticket, reason.get());
  lock.lock();
  submitting_ = false;

  if (succeeded(device_.observe(status))) {
    batch.ticket = ticket;
    if (batch.cancelled) device_.plugin().queue.cancel(queue_.get(), ticket);
    return true;
  }
  --in_flight_;
  if (status == HEDDLE_STATUS_OUT_OF_MEMORY && device_.release_idle_memory()) {
    put_back(batch.operations);
    return true;
  }
  // Nothing ran. Trying them one by one finds which of several is to blame.
  for (Operation* operation : batch.operations) operation->alone = true;
  put_back(batch.operations);
  if (batch.operations.size() == 1) {
    fail(*batch.operations.front(), status, reason_for(status, reason.take()));
  }
  return true;
}

void Lane::put_back(std::span<Operation* const> operations) {
  // A failure may take others out of the line, so no place in it can be held meanwhile.
  OperationQueue kept;
  for (Operation* operation : operations) {
    operation->batch.reset();
    if (operation->cancel_requested) scheduler_.fail_as_cancelled(*operation);
    if (operation->failure) {
      scheduler_.resume(*operation);
    } else {
      kept.push_back(*operation);
    }
  }
  waiting_.splice(waiting_.begin(), kept);
}

void Lane::fail(Operation& operation, heddle_status status, std::string_view reason,
                std::optional<std::size_t> command) {
  const bool cancelled =
      device_.observe(status) == HEDDLE_STATUS_CANCELLED && operation.cancel_requested;
  auto failure =
      cancelled ? operation.make_cancellation() : operation.make_failure(code_of(status), reason);
  // Of a graph's kernels, the one to blame.
  for (const Operation::LaunchTally& launch : operation.launches) {
    if (!cancelled && command && launch.commands.covers({*command, *command + 1})) {
      failure->message = fmt::format("{}: {}", launch.label, reason);
    }
  }
  for (const Operation::LaunchTally& launch : operation.launches) {
    if (launch.witness) launch.witness->testify(failure->reports, failure->message);
  }
  scheduler_.fail(operation, std::move(failure));
}

void Lane::complete(void* context, const heddle_status* statuses, std::uint64_t count,
                    heddle_string reason) noexcept {
  Lane& lane = *static_cast<Lane*>(context);
  std::unique_lock lock = lane.scheduler_.lock();
  lane.finish_oldest({statuses, count}, reason);
  lane.scheduler_.run(lock);
}

void Lane::finish_oldest(std::span<const heddle_status> statuses, heddle_string reason) {
  const Batch& batch = batches_[oldest_];
  const std::span<Operation* const> operations = batch.operations;
  const TimeSpan service{std::max(batch.submitted, last_completion_), meter_now()};
  last_completion_ = service.end;
  measure_batch({operations, statuses, batch.intervals, service, number_}, device_.meter());
  oldest_ = (oldest_ + 1) % batches_.size();
  --in_flight_;
  heddle_status first_failure = HEDDLE_STATUS_OK;
  std::size_t done = 0;
  for (bool retry = false; done < operations.size() && !retry; ++done) {
    Operation& operation = *operations[done];
    const auto own = statuses.first(std::min(operation.commands.size(), statuses.size()));
    statuses = statuses.subspan(own.size());
    operation.batch.reset();
    const auto status = std::ranges::find_if_not(own, succeeded);
    if (status != own.end() && succeeded(first_failure)) {
      first_failure = *status;
      fail(operation, *status, reason_for(*status, from_abi(reason)), status - own.begin());
      // Work that was skipped through no fault of its own can run yet, if nothing has overtaken it.
      retry = in_flight_ == 0 &&
              std::ranges::count(statuses, HEDDLE_STATUS_CANCELLED) == std::ssize(statuses);
    } else if (status != own.end()) {
      fail(operation, device_.lost() ? heddle_status{HEDDLE_STATUS_DEVICE_LOST} : *status,
           "it was in one batch with work that failed: " +
               reason_for(first_failure, from_abi(reason)));
    } else if (const auto command = first_command_with_reports(operation)) {
      // The plugin should have failed it.
      fail(operation, HEDDLE_STATUS_KERNEL_FAILED, "it was found faulty", command);
    }
    scheduler_.resume(operation);
  }
  put_back(operations.subspan(done));
}

void Lane::cancel_batch_of(const Operation& operation) {
  Batch& batch = batches_[*operation.batch];
  const auto unwanted = [](const Operation* each) {
    return each->batch && (each->failure || each->cancel_requested);
  };
  if (batch.cancelled || !std::ranges::all_of(batch.operations, unwanted)) return;
  batch.cancelled = true;
  if (batch.ticket != 0) device_.plugin().queue.cancel(queue_.get(), batch.ticket);
}

heddle_ticket Lane::newest_ticket() const {
  return in_flight_ == 0 ? 0 : batches_[(oldest_ + in_flight_ - 1) % batches_.size()].ticket;
}

heddle_ticket Lane::ticket_for(const Operation& operation) const {
  return operation.batch ? batches_[*operation.batch].ticket : newest_ticket();
}

heddle_status Lane::wait(heddle_ticket ticket, std::uint64_t timeout_ns) const {
  // A failure that matters comes again through the batch's completion.
  static constexpr heddle_sink discard{nullptr, [](void*, const void*, std::uint64_t) {}};
  return device_.plugin().queue.wait(queue_.get(), ticket, timeout_ns, &discard);
}

}  // namespace heddle::detail
