#include "runtime/queue.hpp"

#include <algorithm>

#include <heddle/sdk/error.hpp>

namespace heddle::cpu {
namespace {

/// How long a waiting thread spins, while another runs the batch, before it sleeps.
constexpr std::chrono::nanoseconds spin_time = std::chrono::microseconds(20);

/// Bounds the memory that a queue keeps after a burst of submissions.
constexpr std::size_t most_spare_batches = 4096;

}  // namespace

Queue::~Queue() {
  Lock lock(mutex_);
  awaited_ = submitted_;
  progressed_.wait(lock, [this] { return completed_ == submitted_; });
}

heddle_ticket Queue::submit(std::span<const sdk::Command> commands, sdk::Completion completion) {
  Lock lock = acquire(mutex_);
  make_room();
  spare_.back()->assign(commands, completion);
  const heddle_ticket ticket = ++submitted_;
  pending(ticket) = std::move(spare_.back());
  spare_.pop_back();
  const bool was_idle = ticket == completed_.load(std::memory_order_relaxed) + 1;
  lock.unlock();
  if (was_idle) pool_.post(*this);
  return ticket;
}

/// Provides a spare batch and a place in the ring, and room for `step` to return the batch.
void Queue::make_room() {
  const heddle_ticket completed = completed_.load(std::memory_order_relaxed);
  if (submitted_ - completed == pending_.size()) {
    std::vector<std::unique_ptr<Batch>> larger(2 * pending_.size());
    for (heddle_ticket ticket = completed + 1; ticket <= submitted_; ++ticket) {
      larger[ticket & (larger.size() - 1)] = std::move(pending(ticket));
    }
    pending_ = std::move(larger);
  }
  spare_.reserve(std::min(pending_.size(), most_spare_batches));
  if (spare_.empty()) spare_.push_back(std::make_unique<Batch>());
}

bool Queue::step() noexcept {
  Lock lock = acquire(mutex_);
  const heddle_ticket ticket = completed_.load(std::memory_order_relaxed) + 1;
  Batch& batch = *pending(ticket);
  lock.unlock();

  batch.run(pool_, scratch_);

  relock(lock);
  std::unique_ptr<Batch> finished = std::move(pending(ticket));
  if (spare_.size() < spare_.capacity()) spare_.push_back(std::move(finished));
  completed_.store(ticket, std::memory_order_release);
  // Under the lock, since the queue may be destroyed as soon as that is released.
  if (ticket >= awaited_) {
    awaited_ = ~heddle_ticket{0};
    progressed_.notify_all();
  }
  return ticket != submitted_;
}

bool Queue::wait(heddle_ticket ticket, std::optional<std::chrono::nanoseconds> timeout) {
  const auto done = [&] { return completed_.load(std::memory_order_acquire) >= ticket; };
  if (done()) return true;
  if (!timeout && pool_.take_over(*this, done) && done()) return true;

  const Clock::time_point start = Clock::now();
  spin_until(std::min(spin_time, timeout.value_or(spin_time)),
             [&] { return done() || pool_.saturated(); });

  Lock lock = acquire(mutex_);
  if (ticket > submitted_) {
    throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT,
                     "ticket " + std::to_string(ticket) + " has not been issued");
  }
  while (!done()) {
    awaited_ = std::min(awaited_, ticket);
    if (!timeout) {
      progressed_.wait(lock);
    } else if (Clock::now() < start + *timeout) {
      progressed_.wait_until(lock, start + *timeout);
    } else {
      return false;
    }
  }
  return true;
}

void Queue::cancel(heddle_ticket ticket) noexcept {
  const Lock lock = acquire(mutex_);
  if (ticket > completed_.load(std::memory_order_relaxed) && ticket <= submitted_) {
    pending(ticket)->cancel();
  }
}

}  // namespace heddle::cpu
