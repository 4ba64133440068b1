#pragma once

#include <cstdio>
#include <mutex>
#include <utility>

#include <heddle/runtime_options.hpp>

namespace heddle::detail {

/// Hands what kernels print to the application's sink or to standard output, one text at a time.
class Printer {
 public:
  explicit Printer(PrintSink sink) : sink_(std::move(sink)) {}

  void operator()(std::string_view text) {
    if (text.empty()) return;
    const std::lock_guard lock(mutex_);
    if (sink_) return sink_(text);
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
  }

 private:
  PrintSink sink_;
  std::mutex mutex_;
};

}  // namespace heddle::detail
