#pragma once

#include <mutex>
#include <utility>

#include <heddle/runtime_options.hpp>

namespace heddle::detail {

/// Hands messages to the application's sink, one at a time.
class Log {
 public:
  explicit Log(LogSink sink) : sink_(std::move(sink)) {}

  void operator()(LogLevel level, std::string_view message) noexcept {
    if (!sink_) return;
    const std::lock_guard lock(mutex_);
    try {
      sink_(level, message);
    } catch (...) {
      // The caller may be a plugin, which no exception can pass through.
    }
  }

 private:
  LogSink sink_;
  std::mutex mutex_;
};

}  // namespace heddle::detail
