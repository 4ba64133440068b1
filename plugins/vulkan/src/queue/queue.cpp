#include "queue/queue.hpp"

#include <algorithm>

#include "compiler/count_guard.hpp"

namespace heddle::vulkan {
namespace {

/// Batches that share a submission complete together, so it is kept short.
constexpr double most_shared_work = 1 << 20;
constexpr std::size_t most_shared_commands = 128;

/// Recording this many commands can take as long as running them.
constexpr std::size_t least_reused_commands = 16;

/// A calibration is a system call. In this time, clocks drift apart by a few microseconds.
constexpr std::uint64_t calibration_interval_ns = 100'000'000;

Owned<VkSemaphore> create_timeline(const Context& context) {
  context.check_alive("create a queue");
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreCreateInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
                                   .pNext = &type};
  return context.create(context.vk.CreateSemaphore, context.vk.DestroySemaphore, info,
                        "create a timeline semaphore");
}

/// Where the batches end that go into one submission with the first.
std::list<Batch>::iterator end_of_submission(std::list<Batch>& batches) {
  double work = 0;
  std::size_t commands = 0;
  auto batch = batches.begin();
  for (; batch != batches.end(); ++batch) {
    if (batch->cancelled) continue;
    const bool first = commands == 0;
    work += batch->work();
    commands += batch->commands().size();
    if (!first && (work > most_shared_work || commands > most_shared_commands)) break;
  }
  return batch;
}

/// Batches that share a submission share their timestamps, so all are timed if one is.
std::size_t count_timed_commands(const std::list<Batch>& batches) {
  if (std::ranges::none_of(batches, &Batch::timed)) return 0;
  std::size_t count = 0;
  for (const Batch& batch : batches) count += batch.cancelled ? 0 : batch.commands().size();
  return count;
}

}  // namespace

template <class Action>
void Queue::Outcome::attempt(Action action) noexcept {
  const auto keep = [this](heddle_status failure, const std::exception& cause) {
    if (status == HEDDLE_STATUS_OK) *this = {failure, std::current_exception(), cause.what()};
  };
  try {
    action();
  } catch (const sdk::Error& cause) {
    keep(cause.status(), cause);
  } catch (const std::bad_alloc& cause) {
    keep(HEDDLE_STATUS_OUT_OF_MEMORY, cause);
  } catch (const std::exception& cause) {
    keep(HEDDLE_STATUS_INTERNAL, cause);
  }
}

Queue::Queue(Context& context, Allocator& allocator)
    : context_(context),
      allocator_(allocator),
      hardware_(context.next_queue()),
      timeline_(create_timeline(context)),
      clock_(context.adapter().queue_family.timestamp_bits,
             context.adapter().limits().timestampPeriod),
      thread_([this] { retire_in_background(); }) {}

Queue::~Queue() {
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  work_arrived_.notify_one();
  thread_.join();
}

heddle_ticket Queue::submit(std::span<const sdk::Command> commands, sdk::Completion completion) {
  context_.check_alive("submit a batch");
  std::list<Batch> batch;
  Lock lock(mutex_);
  if (spare_.empty()) spare_.emplace_back();
  batch.splice(batch.end(), spare_, spare_.begin());
  lock.unlock();
  batch.front().assign(commands, completion);
  if (batch.front().has_indirect() && !count_guard_)
    count_guard_.emplace(context_, count_guard_program());

  lock.lock();
  const heddle_ticket ticket = batch.front().ticket = ++last_ticket_;
  waiting_.splice(waiting_.end(), batch);
  const bool was_idle = !busy();
  start_waiting_batches();
  lock.unlock();
  if (was_idle) work_arrived_.notify_one();
  return ticket;
}

bool Queue::wait(heddle_ticket ticket, std::optional<std::chrono::nanoseconds> timeout) {
  Deadline deadline;
  if (timeout) deadline = std::chrono::steady_clock::now() + *timeout;

  Lock lock(mutex_);
  if (ticket > last_ticket_) {
    throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT, "the queue has given out no such ticket");
  }
  ++waiters_;
  while (completed_ticket_ < ticket && advance(lock, deadline, false)) {
  }
  if (--waiters_ == 0 && busy()) work_arrived_.notify_one();
  return completed_ticket_ >= ticket;
}

void Queue::cancel(heddle_ticket ticket) noexcept {
  const Lock lock(mutex_);
  const auto batch = std::ranges::find(waiting_, ticket, &Batch::ticket);
  if (batch != waiting_.end()) batch->cancelled = true;
}

void Queue::start_waiting_batches() noexcept {
  while (!waiting_.empty() && started_ - retired_ < depth) {
    if (!busy()) planner_.all_completed();
    Submission& submission = ring_[started_++ % depth];
    submission.batches.splice(submission.batches.end(), waiting_, waiting_.begin(),
                              end_of_submission(waiting_));
    submission.signal = 0;
    if (std::ranges::all_of(submission.batches, &Batch::cancelled)) continue;
    submission.outcome.attempt([&] { send(submission); });
    if (submission.outcome.status != HEDDLE_STATUS_OK) planner_.assume_worst();
  }
}

void Queue::send(Submission& submission) {
  context_.check_alive("submit a batch");
  const DeviceFunctions& vk = context_.vk;
  if (context_.validates() && submission.fence.get() == VK_NULL_HANDLE) {
    const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    submission.fence = context_.create(vk.CreateFence, vk.DestroyFence, fence, "create a fence");
  }
  VkCommandBuffer commands = record(submission);

  const VkTimelineSemaphoreSubmitInfo timeline{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .signalSemaphoreValueCount = 1,
      .pSignalSemaphoreValues = &started_};
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &timeline,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = timeline_.address()};
  const std::lock_guard lock(hardware_.mutex);
  submission.submitted_ns = host_time();
  context_.check(vk.QueueSubmit(hardware_.handle, 1, &info, submission.fence.get()),
                 "submit a batch");
  submission.signal = started_;
}

VkCommandBuffer Queue::record(Submission& submission) {
  if (!submission.recorder) submission.recorder.emplace(allocator_, planner_, count_guard_);
  Recorder& recorder = *submission.recorder;
  // A graph sends the same batch again and again.
  const Batch& first = submission.batches.front();
  const bool reusable = submission.batches.size() == 1 && !first.timed() && !first.has_indirect() &&
                        first.commands().size() >= least_reused_commands;
  if (reusable) {
    first.describe(description_);
    description_.push_back(context_.destructions);
    // So that the recording, and what comes after it, depend on no other.
    planner_.assume_worst();
    if (description_ == submission.recorded) return recorder.again();
  }
  submission.recorded.clear();
  recorder.begin(context_.adapter().has_timestamps() ? count_timed_commands(submission.batches) : 0,
                 reusable);
  for (const Batch& batch : submission.batches) {
    if (batch.cancelled) continue;
    for (const sdk::Command& command : batch.commands()) recorder.add(command);
  }
  VkCommandBuffer commands = recorder.end();
  if (reusable) submission.recorded = description_;
  return commands;
}

VkResult Queue::await(std::uint64_t signal, const Deadline& deadline) const noexcept {
  if (signal == 0) return VK_SUCCESS;
  std::uint64_t timeout = UINT64_MAX;
  if (deadline) {
    const std::chrono::nanoseconds left = *deadline - std::chrono::steady_clock::now();
    timeout = static_cast<std::uint64_t>(std::max<std::int64_t>(left.count(), 0));
  }
  const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                 .semaphoreCount = 1,
                                 .pSemaphores = timeline_.address(),
                                 .pValues = &signal};
  return context_.vk.WaitSemaphores(context_.handle(), &info, timeout);
}

bool Queue::advance(Lock& lock, const Deadline& deadline, bool yield_to_waiters) {
  if (calling_back_) {
    if (deadline) return callbacks_returned_.wait_until(lock, *deadline) != std::cv_status::timeout;
    callbacks_returned_.wait(lock);
    return true;
  }
  const std::uint64_t oldest = retired_;
  const std::uint64_t signal = ring_[oldest % depth].signal;
  lock.unlock();
  const VkResult result = await(signal, deadline);
  lock.lock();
  if (result == VK_TIMEOUT) return !deadline;
  // Another thread may have retired it meanwhile.
  if (retired_ == oldest && !(yield_to_waiters && waiters_ != 0)) retire(lock, result);
  return true;
}

void Queue::retire(Lock& lock, VkResult result) noexcept {
  Submission& submission = ring_[retired_++ % depth];
  Outcome outcome = std::exchange(submission.outcome, {});
  if (submission.signal != 0) {
    outcome.attempt([&] {
      // Whatever made the wait fail, the work may still be running and its memory is not safe.
      context_.check(result == VK_SUCCESS ? result : VK_ERROR_DEVICE_LOST, "finish a batch");
      if (const VkFence* fence = submission.fence.address(); *fence != VK_NULL_HANDLE) {
        const std::lock_guard submitting(hardware_.mutex);
        const DeviceFunctions& vk = context_.vk;
        context_.check(vk.WaitForFences(context_.handle(), 1, fence, VK_TRUE, UINT64_MAX),
                       "finish a batch");
        context_.check(vk.ResetFences(context_.handle(), 1, fence), "reset a fence");
      }
      submission.recorder->publish_writes();
      share_findings(submission);
    });
  }
  std::list<Batch> done;
  done.swap(submission.batches);
  calling_back_ = true;
  start_waiting_batches();

  lock.unlock();
  for (Batch& batch : done) batch.complete(outcome.status, outcome.reason);
  lock.lock();

  completed_ticket_ = done.back().ticket;
  spare_.splice(spare_.begin(), done);
  calling_back_ = false;
  callbacks_returned_.notify_all();
}

void Queue::share_findings(Submission& submission) {
  const std::span<std::uint64_t> stamps = submission.recorder->read_ticks();
  Findings findings{.counts = submission.recorder->read_counts()};
  if (!stamps.empty()) {
    const std::uint64_t now = host_time();
    if (now >= next_calibration_ns_) {
      if (const auto reading = read_both_clocks(context_)) clock_.calibrate(*reading);
      next_calibration_ns_ = now + calibration_interval_ns;
    }
    if (clock_.place(stamps, submission.submitted_ns, now)) findings.times = stamps;
  }
  for (Batch& batch : submission.batches) {
    if (!batch.cancelled) batch.take(findings, context_.adapter());
  }
}

void Queue::retire_in_background() {
  Lock lock(mutex_);
  for (;;) {
    work_arrived_.wait(lock, [this] { return busy() ? waiters_ == 0 : stopping_; });
    if (!busy()) return;
    advance(lock, std::nullopt, true);
  }
}

}  // namespace heddle::vulkan
