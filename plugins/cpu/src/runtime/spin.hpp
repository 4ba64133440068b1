// Short waits that stay on the processor. Going to sleep and being woken takes longer than many
// kernels do.
#pragma once

#include <chrono>
#include <mutex>

namespace heddle::cpu {

using Clock = std::chrono::steady_clock;

inline void relax() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  // `yield` takes no time on cores that run one thread, so it would not thin out the polls.
  __asm__ volatile("isb");
#endif
}

/// Polls `done` for about `limit`, and gives its last answer.
template <class Predicate>
bool spin_until(std::chrono::nanoseconds limit, Predicate done) {
  if (done()) return true;
  const Clock::time_point deadline = Clock::now() + limit;
  do {
    for (int i = 0; i < 8; ++i) {
      relax();
      if (done()) return true;
    }
  } while (Clock::now() < deadline);
  return false;
}

using Lock = std::unique_lock<std::mutex>;

/// For a mutex that is only ever held for a moment.
inline void relock(Lock& lock) {
  if (!spin_until(std::chrono::microseconds(5), [&] { return lock.try_lock(); })) lock.lock();
}

[[nodiscard]] inline Lock acquire(std::mutex& mutex) {
  Lock lock(mutex, std::defer_lock);
  relock(lock);
  return lock;
}

}  // namespace heddle::cpu
