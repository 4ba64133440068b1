#include "cli/watchdog.hpp"

#include <algorithm>
#include <cstdlib>

#include "cli/options.hpp"

namespace heddle::cli {
namespace {

using Seconds = std::chrono::duration<double>;

/// How long a cancelled launch has to end, and the command to write its trace.
constexpr Seconds grace(1);

/// What `stop` wakes the thread with. Nothing else happens on it.
constexpr int wake_signal = SIGURG;

/// The signal that came, or 0 once the time is up.
int next_signal(const sigset_t& signals, Seconds patience) {
  // More would overflow the clock.
  const auto deadline = std::chrono::steady_clock::now() + std::min(patience, Seconds(1e9));
  for (;;) {
    const auto left = std::chrono::duration_cast<std::chrono::nanoseconds>(
        deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return 0;
    const timespec span{left.count() / std::nano::den, left.count() % std::nano::den};
    if (const int signal = sigtimedwait(&signals, nullptr, &span); signal > 0) return signal;
  }
}

}  // namespace

Watchdog::Watchdog(const std::optional<std::string>& seconds, const std::string& file) {
  std::optional<double> limit;
  if (seconds) limit = parse_timeout(*seconds);
  sigemptyset(&signals_);
  sigaddset(&signals_, wake_signal);
  // A shell has its background jobs ignore Ctrl-C.
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler != SIG_IGN) sigaddset(&signals_, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  thread_ = std::thread([this, limit, file] { watch(limit, file); });
}

Watchdog::~Watchdog() {
  stop();
  pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
}

void Watchdog::stop() {
  if (!thread_.joinable()) return;
  stopped_ = true;
  pthread_kill(thread_.native_handle(), wake_signal);
  thread_.join();
}

std::stop_token Watchdog::token() {
  launched_ = true;
  return cancellation_.get_token();
}

void Watchdog::wait_for(const Event& event) {
  const std::stop_callback cancel(token(), [&] { event.cancel(); });
  event.wait();
}

void Watchdog::watch(std::optional<double> seconds, const std::string& file) {
  int signal = wake_signal;
  while (signal == wake_signal) {
    if (stopped_) return;
    signal = next_signal(signals_, Seconds(seconds.value_or(1e9)));
  }
  const char* activity = activity_;
  cancellation_.request_stop();
  if (launched_ && !stopped_) next_signal(signals_, grace);
  if (signal == 0) {
    tell(fmt::format("{}: timed out after {} s, while {}", file, seconds.value_or(1e9), activity));
    std::_Exit(1);
  }
  tell(fmt::format("{}: interrupted while {}", file, activity));
  // A shell stops a script only if the command died of the signal.
  pthread_sigmask(SIG_UNBLOCK, &signals_, nullptr);
  std::raise(SIGINT);
}

}  // namespace heddle::cli
