#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "checker/invocation.hpp"

namespace heddle::cpu::checker {

/// The text that a dispatch prints, in the order of its invocations whatever order they ran in.
/// Past the limit it keeps the start. Safe to share between threads.
class Printout {
 public:
  static constexpr std::size_t limit = 1 << 20;

  /// Calls `message` only if there may be room for it.
  void add(Invocation by, const std::function<std::string()>& message);
  [[nodiscard]] std::string text() const;

 private:
  std::mutex mutex_;
  std::multimap<Invocation, std::string> lines_;
  std::size_t size_ = 0;
  /// The first invocation that has lost a message.
  std::optional<Invocation> cut_;
  std::uint64_t dropped_ = 0;
};

}  // namespace heddle::cpu::checker
