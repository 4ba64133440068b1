// A worker is busy, watching or asleep. After its work it watches for more, spinning, for a short
// time, so that a run of launches makes no system call. At most `size_ - 1` watch, which leaves a
// core for the application's thread.
//
// A watcher joins a job at once, but leaves a task alone for a moment: most are waited for straight
// after being posted, and the waiting thread has the batch in its cache and needs no waking.
//
// A step may never end, and may hold every worker. So that other tasks still run, and can be
// cancelled, one more thread stands by. It takes a backlog that has not moved for `patience`, and
// starts another standby first, since its own step may not end either.
#include "runtime/thread_pool.hpp"

#include <algorithm>
#include <csignal>
#include <string>
#include <utility>

#include <pthread.h>

#include <heddle/sdk/error.hpp>

#include "runtime/float_state.hpp"

namespace heddle::cpu {
namespace {

using namespace std::chrono_literals;
constexpr auto relaxed = std::memory_order_relaxed;

constexpr auto task_poll_interval = 2us;
/// A watcher sleeps after this long with no sign of work.
constexpr auto watch_time = 200us;
/// How long a job's owner spins for the last chunks of others.
constexpr auto straggler_time = 100us;
/// Long beside a chunk, and short beside the time allowed for a cancellation.
constexpr auto patience = 20ms;
/// Each thread that finds work wakes this many more, so waking takes logarithmic time.
constexpr std::uint32_t wake_fan_out = 2;

/// Another core may have loaded the job's code. The linker has cleaned the caches, but an Arm core
/// must also drop the instructions that it has fetched already.
void refetch_instructions() noexcept {
#if defined(__aarch64__)
  __asm__ volatile("isb" ::: "memory");
#endif
}

/// Threads started while it lives leave the process's signals to the application's own.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) {
      sigdelset(&blocked, own);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &saved_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

 private:
  sigset_t saved_{};
};

}  // namespace

/// A running job that other threads may join. It lives on its owner's stack.
struct ThreadPool::Offer {
  Job& job;
  std::uint32_t vacancies;
  Offer* next = nullptr;
  /// Lowering it is a helper's last touch of the offer and the job.
  std::atomic<std::uint32_t> helpers = 0;
};

ThreadPool::ThreadPool(std::uint32_t size) : size_(size) {
  workers_.reserve(std::size_t{size} + 1);
  const BlockedSignals blocked;
  try {
    while (workers_.size() < size) workers_.emplace_back([this] { work(); });
    const Lock lock = acquire(mutex_);
    add_standby();
  } catch (const std::exception& error) {
    stop_workers();
    throw sdk::Error(HEDDLE_STATUS_OUT_OF_MEMORY,
                     "cannot start " + std::to_string(size) + " threads: " + error.what());
  }
}

ThreadPool::~ThreadPool() { stop_workers(); }

void ThreadPool::stop_workers() noexcept {
  {
    const Lock lock = acquire(mutex_);
    stopping_ = true;
    offers_made_.fetch_add(1, relaxed);
  }
  work_arrived_.notify_all();
  standby_needed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::post(Task& task) noexcept {
  Lock lock = acquire(mutex_);
  append(task);
  rouse_and_unlock(lock);
}

bool ThreadPool::withdraw(Task& task) noexcept {
  const Lock lock = acquire(mutex_);
  if (!remove(task)) return false;
  add_busy(1);
  return true;
}

void ThreadPool::hand_back(Task* unfinished) noexcept {
  Lock lock = acquire(mutex_);
  add_busy(-1);
  if (unfinished != nullptr) append(*unfinished);
  rouse_and_unlock(lock);
}

void ThreadPool::run(Job& job, Scratch& scratch) {
  std::byte* const memory = scratch.reserve(job.scratch_size());
  Offer offer{job, job.divide_among(size_) - 1};
  const bool shared = offer.vacancies != 0;
  if (shared) {
    Lock lock = acquire(mutex_);
    offer.next = std::exchange(offers_, &offer);
    rouse_and_unlock(lock);
    // After unlocking, or the watchers would all run into the lock.
    offers_made_.fetch_add(1, relaxed);
  }
  {
    const KernelFloatState float_state(job.keeps_denormals());
    refetch_instructions();
    while (job.run_chunk(memory)) {
    }
  }
  if (shared) close(offer);
}

void ThreadPool::close(Offer& offer) noexcept {
  Lock lock = acquire(mutex_);
  Offer** link = &offers_;
  while (*link != &offer) link = &(*link)->next;
  *link = offer.next;
  lock.unlock();

  const auto alone = [&] { return offer.helpers.load(std::memory_order_acquire) == 0; };
  if (spin_until(straggler_time, alone)) return;
  lock.lock();
  helper_left_.wait(lock, alone);
}

void ThreadPool::work() noexcept {
  pthread_setname_np(pthread_self(), "heddle-cpu");
  Scratch scratch;
  Lock lock = acquire(mutex_);
  // Whether the last thing that this thread did was to watch in vain, or to start.
  bool weary = true;
  while (!stopping_) {
    if (!saturated() && tasks_ != nullptr) {
      run_task(lock);
    } else if (Offer* offer = saturated() ? nullptr : open_offer()) {
      join(*offer, scratch, lock);
    } else if (!weary && tasks_ == nullptr && watching_ < std::max(1U, size_ - 1)) {
      weary = !watch(lock);
      continue;
    } else {
      sleep(lock);
    }
    weary = false;
  }
}

void ThreadPool::run_task(Lock& lock) noexcept {
  Task& task = *tasks_;
  remove(task);
  add_busy(1);
  rouse_and_unlock(lock);
  bool more = task.step();
  while (more && oldest_task_.load(relaxed) == 0) more = task.step();
  relock(lock);
  add_busy(-1);
  if (more) append(task);
}

void ThreadPool::join(Offer& offer, Scratch& scratch, Lock& lock) noexcept {
  --offer.vacancies;
  offer.helpers.fetch_add(1, relaxed);
  add_busy(1);
  rouse_and_unlock(lock);

  bool more = false;
  try {
    std::byte* const memory = scratch.reserve(offer.job.scratch_size());
    const KernelFloatState float_state(offer.job.keeps_denormals());
    refetch_instructions();
    // A waiting task comes first, or one long launch would hold up every other queue.
    do {
      more = offer.job.run_chunk(memory);
    } while (more && oldest_task_.load(relaxed) == 0);
  } catch (const std::exception&) {
    // With no room for this thread's scratch memory, the job ends on the threads that have some.
  }

  relock(lock);
  add_busy(-1);
  offer.vacancies = more ? offer.vacancies + 1 : 0;
  if (offer.helpers.fetch_sub(1, std::memory_order_release) == 1) helper_left_.notify_all();
}

/// True if there may be work, and false after `watch_time` with no sign of any.
bool ThreadPool::watch(Lock& lock) noexcept {
  const std::uint64_t offers = offers_made_.load(relaxed);
  std::uint64_t posted = tasks_posted_.load(relaxed);
  std::uint64_t oldest = 0;
  ++watching_;
  lock.unlock();

  bool found = false;
  Clock::time_point deadline = Clock::now() + watch_time;
  for (unsigned polls = 1; !found && Clock::now() < deadline; ++polls) {
    found = spin_until(task_poll_interval, [&] { return offers_made_.load(relaxed) != offers; });
    const std::uint64_t before = std::exchange(oldest, oldest_task_.load(relaxed));
    found = found || (oldest != 0 && oldest == before);
    if (const std::uint64_t now = tasks_posted_.load(relaxed); now != posted) {
      posted = now;
      deadline = Clock::now() + watch_time;
    }
    // The scheduler may have put this thread on the core of the one that it is waiting for.
    if (!found && oldest == 0 && polls % 8 == 0) std::this_thread::yield();
  }

  relock(lock);
  --watching_;
  return found;
}

void ThreadPool::sleep(Lock& lock) noexcept {
  ++sleeping_;
  work_arrived_.wait(lock, [this] { return roused_ != 0 || stopping_; });
  if (roused_ != 0) --roused_;
}

void ThreadPool::stand_by() noexcept {
  pthread_setname_np(pthread_self(), "heddle-cpu");
  Lock lock = acquire(mutex_);
  while (!stopping_) {
    if (has_overdue_task()) {
      relieve(lock);
    } else if (!backlog_) {
      standby_needed_.wait(lock);
    } else if (const Backlog backlog = *backlog_; Clock::now() < backlog.deadline) {
      standby_needed_.wait_until(lock, backlog.deadline);
    } else {
      if (oldest_task_.load(relaxed) == backlog.oldest) overdue_ = backlog.newest;
      backlog_.reset();
      time_backlog();
    }
  }
}

void ThreadPool::relieve(Lock& lock) noexcept {
  try {
    if (idle_standbys_ == 1) add_standby();
  } catch (const std::exception&) {
    // With no thread to spare, the rest of the backlog waits for this step.
  }
  --idle_standbys_;
  standby_needed_.notify_one();
  run_task(lock);
  ++idle_standbys_;
  rouse_and_unlock(lock);
  relock(lock);
}

/// Standbys stay until the pool ends, so there is at most one more than there have been tasks.
void ThreadPool::add_standby() {
  workers_.emplace_back([this] { stand_by(); });
  ++idle_standbys_;
}

bool ThreadPool::has_overdue_task() const noexcept {
  return tasks_ != nullptr && tasks_->serial_ <= overdue_;
}

/// Wakes a standby at most once in `patience`, and never while the pool keeps up.
void ThreadPool::time_backlog() noexcept {
  if (tasks_ == nullptr || backlog_ || !saturated() || has_overdue_task()) return;
  backlog_ = {tasks_->serial_, tasks_posted_.load(relaxed), Clock::now() + patience};
  standby_needed_.notify_one();
}

void ThreadPool::append(Task& task) noexcept {
  task.next_ = nullptr;
  task.serial_ = tasks_posted_.load(relaxed) + 1;
  Task** link = &tasks_;
  while (*link != nullptr) link = &(*link)->next_;
  *link = &task;
  ++task_count_;
  tasks_posted_.store(task.serial_, relaxed);
  oldest_task_.store(tasks_->serial_, relaxed);
  time_backlog();
}

bool ThreadPool::remove(Task& task) noexcept {
  Task** link = &tasks_;
  while (*link != nullptr && *link != &task) link = &(*link)->next_;
  if (*link == nullptr) return false;
  *link = task.next_;
  --task_count_;
  oldest_task_.store(tasks_ == nullptr ? 0 : tasks_->serial_, relaxed);
  return true;
}

ThreadPool::Offer* ThreadPool::open_offer() const noexcept {
  Offer* offer = offers_;
  while (offer != nullptr && offer->vacancies == 0) offer = offer->next;
  return offer;
}

void ThreadPool::add_busy(int change) noexcept {
  busy_.store(busy_.load(relaxed) + static_cast<std::uint32_t>(change), relaxed);
  time_backlog();
}

/// Wakes sleepers for the work that the threads already awake cannot take.
void ThreadPool::rouse_and_unlock(Lock& lock) noexcept {
  std::uint32_t wanted = task_count_;
  for (const Offer* offer = offers_; offer != nullptr; offer = offer->next) {
    wanted += offer->vacancies;
  }
  wanted = std::min(wanted, size_ - std::min(size_, busy_.load(relaxed)));
  const std::uint32_t coming = std::min(wanted, watching_ + roused_);
  const std::uint32_t count = std::min({wanted - coming, sleeping_, wake_fan_out});
  sleeping_ -= count;
  roused_ += count;
  lock.unlock();
  for (std::uint32_t i = 0; i < count; ++i) work_arrived_.notify_one();
}

}  // namespace heddle::cpu
