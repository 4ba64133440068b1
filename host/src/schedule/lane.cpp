#include "schedule/lane.hpp"

#include "schedule/scheduler.hpp"

namespace heddle::detail {
namespace {

bool succeeded(heddle_status status) { return status == HEDDLE_STATUS_OK; }

}  // namespace

// Cancelling names a batch and may stop any command of it part-way, so where running work can be
// stopped each operation is a batch of its own. Elsewhere two batches keep a device busy: it runs
// one while the other is recorded.
Lane::Lane(Scheduler& scheduler, Accelerator& device)
    : scheduler_(scheduler),
      device_(device),
      batch_limit_(device.info().has(Feature::stop_running) ? 1 : 256),
      batches_(batch_limit_ == 1 ? 32 : 2),
      queue_(device.create_queue()) {
  for (Batch& batch : batches_) batch.operations.reserve(batch_limit_);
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
    for (const Command& command : operation.commands) {
      commands_.push_back(std::visit([](const auto& each) { return &each.command; }, command));
    }
    if (operation.alone) break;
  } while (!waiting_.empty() && batch.operations.size() < batch_limit_);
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
  submitting_ = true;
  lock.unlock();
  const heddle_status status =
      device_.plugin().queue.submit(queue_.get(), &request, &ticket, reason.get());
  lock.lock();
  submitting_ = false;

  if (succeeded(device_.observe(status))) {
    batch.ticket = ticket;
    if (batch.cancelled) device_.plugin().queue.cancel(queue_.get(), ticket);
    return true;
  }
  --in_flight_;
  // Nothing ran. Trying them one by one finds which of several is to blame.
  for (Operation* operation : batch.operations) operation->alone = true;
  put_back(batch.operations);
  if (batch.operations.size() == 1) {
    fail(*batch.operations.front(), status, reason_for(status, reason.take()));
  }
  return true;
}

void Lane::put_back(std::span<Operation* const> operations) {
  const auto first = waiting_.begin();
  for (Operation* operation : operations) {
    operation->batch.reset();
    if (operation->cancel_requested) scheduler_.fail_as_cancelled(*operation);
    if (operation->failure) {
      scheduler_.resume(*operation);
    } else {
      waiting_.insert(first, *operation);
    }
  }
}

void Lane::fail(Operation& operation, heddle_status status, std::string_view reason) {
  if (device_.observe(status) == HEDDLE_STATUS_CANCELLED && operation.cancel_requested) {
    scheduler_.fail_as_cancelled(operation);
  } else {
    scheduler_.fail(operation, operation.make_failure(code_of(status), reason));
  }
}

void Lane::complete(void* context, const heddle_status* statuses, std::uint64_t count,
                    heddle_string reason) noexcept {
  Lane& lane = *static_cast<Lane*>(context);
  std::unique_lock lock = lane.scheduler_.lock();
  lane.finish_oldest({statuses, count}, reason);
  lane.scheduler_.run(lock);
}

void Lane::finish_oldest(std::span<const heddle_status> statuses, heddle_string reason) {
  const std::span<Operation* const> operations = batches_[oldest_].operations;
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
      fail(operation, *status, reason_for(*status, from_abi(reason)));
      // Work that was skipped through no fault of its own can run yet, if nothing has overtaken it.
      retry = in_flight_ == 0 &&
              std::ranges::count(statuses, HEDDLE_STATUS_CANCELLED) == std::ssize(statuses);
    } else if (status != own.end()) {
      fail(operation, device_.lost() ? heddle_status{HEDDLE_STATUS_DEVICE_LOST} : *status,
           "it was in one batch with work that failed: " +
               reason_for(first_failure, from_abi(reason)));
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
