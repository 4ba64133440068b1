#include "system/process.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <vector>

#include <pthread.h>
#include <unistd.h>

#include <heddle/error.hpp>

namespace heddle::detail {
namespace {

struct Process {
  /// Kept so that what a child must leave alone stays reachable.
  const Process* parent = nullptr;
  std::uint32_t generation = 0;
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<ExitListener*> listeners;
  std::size_t destructions = 0;
  bool exiting = false;
};

/// Never destroyed, since handles may be dropped by any static destructor. A child starts afresh.
Process& process() {
  static Process* current = [] {
    pthread_atfork(nullptr, nullptr, [] {
      current = new Process{.parent = current, .generation = current->generation + 1};
    });
    return new Process;
  }();
  return *current;
}

void tell_listeners() {
  Process& state = process();
  std::unique_lock lock(state.mutex);
  state.exiting = true;
  state.changed.wait(lock, [&] { return state.destructions == 0; });
  // From now on none is destroyed, and one's thread may yet drop a runtime's last handle.
  const std::vector<ExitListener*> listeners = state.listeners;
  lock.unlock();
  for (ExitListener* listener : listeners) listener->prepare_for_exit();
}

/// A driver that compiles a kernel as it starts to run registers static destructors later than
/// any `atexit` of ours. The main thread's own variables are destroyed before all of those.
struct MainThreadEnd {
  ~MainThreadEnd() {
    if (gettid() == getpid()) tell_listeners();
  }
};

}  // namespace

ProcessMark::ProcessMark() : generation_(process().generation) {}

bool ProcessMark::forked() const noexcept { return generation_ != process().generation; }

void ProcessMark::refuse_if_forked() const {
  if (!forked()) return;
  throw Error(ErrorCode::invalid_argument,
              "this runtime was made before fork() and cannot be used in the child process");
}

void listen_for_exit(ExitListener& listener) {
  static thread_local const MainThreadEnd end;
  Process& state = process();
  const std::lock_guard lock(state.mutex);
  if (std::ranges::count(state.listeners, &listener) == 0) state.listeners.push_back(&listener);
  if (!state.exiting) std::atexit(tell_listeners);
}

void destroy_unless_exiting(ExitListener& listener, const std::function<void()>& destroy) {
  Process& state = process();
  std::unique_lock lock(state.mutex);
  if (state.exiting) return;
  std::erase(state.listeners, &listener);
  ++state.destructions;
  lock.unlock();
  destroy();
  lock.lock();
  --state.destructions;
  state.changed.notify_all();
}

}  // namespace heddle::detail
