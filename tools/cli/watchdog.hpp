#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <thread>

namespace heddle::cli {

/// Ends the process with status 1 if it lives longer than `--timeout`. Neither a compiler nor a GPU
/// can be asked to stop, so leaving is the one way that works at every stage and on every device.
class Watchdog {
 public:
  /// With no `seconds` it never fires.
  Watchdog(const std::optional<std::string>& seconds, const std::string& file);

  /// What the message says was going on, such as "compiling". It must outlive the watchdog.
  void now(const char* activity) { activity_ = activity; }

  /// After this returns it cannot fire, so files can be written whole.
  void stop() { thread_ = {}; }

 private:
  std::atomic<const char*> activity_ = "compiling";
  std::jthread thread_;
};

}  // namespace heddle::cli
