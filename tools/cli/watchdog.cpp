#include "cli/watchdog.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "cli/data/number.hpp"
#include "cli/options.hpp"
#include "cli/usage_error.hpp"

namespace heddle::cli {

Watchdog::Watchdog(const std::optional<std::string>& seconds, const std::string& file) {
  if (!seconds) return;
  const double limit = concerning(
      "--timeout", [&] { return parse_number(*seconds, ScalarType::float64).as<double>(); });
  if (!(limit > 0)) throw UsageError("--timeout: '{}' is not above 0", *seconds);

  constexpr double longest = 1e9;  // More would overflow the clock.
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::duration<double>(std::min(limit, longest));
  thread_ = std::jthread([this, deadline, limit, file](const std::stop_token& stopped) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stopped, deadline, [] { return false; });
    if (stopped.stop_requested()) return;
    tell(fmt::format("{}: timed out after {} s, while {}", file, limit, activity_.load()));
    std::_Exit(1);
  });
}

}  // namespace heddle::cli
