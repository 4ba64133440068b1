#pragma once

#include <atomic>
#include <csignal>
#include <optional>
#include <string>
#include <thread>

#include <heddle/event.hpp>

namespace heddle::cli {

/// Ends the process at Ctrl-C, or with status 1 once `--timeout` has passed. It first cancels any
/// launch, and lets the command tidy up. But neither a compiler nor a GPU can be made to stop, so
/// it does not wait for long. Make it before any other thread.
class Watchdog {
 public:
  Watchdog(const std::optional<std::string>& seconds, const std::string& file);
  ~Watchdog();

  /// What the message says was going on, such as "compiling". It must outlive the watchdog.
  void now(const char* activity) { activity_ = activity; }

  /// `event.wait()`, which throws if the watchdog cancels the work.
  void wait_for(const Event& event);

  /// For work that cancels its own launches.
  [[nodiscard]] std::stop_token token();

  /// Whether it is ending the process, which it does at the latest when it is stopped or destroyed.
  [[nodiscard]] bool fired() const { return cancellation_.stop_requested(); }

  /// After this returns it cannot fire, so files can be written whole. Ctrl-C is held back until
  /// the watchdog is destroyed.
  void stop();

 private:
  void watch(std::optional<double> seconds, const std::string& file);

  /// Blocked in every thread, so that they come to this one.
  sigset_t signals_{};
  std::atomic<const char*> activity_ = "compiling";
  std::atomic<bool> launched_ = false;
  std::atomic<bool> stopped_ = false;
  std::stop_source cancellation_;
  std::thread thread_;
};

}  // namespace heddle::cli
