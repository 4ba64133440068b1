#include "checker/printout.hpp"

#include <fmt/core.h>

namespace heddle::cpu::checker {

void Printout::add(Invocation by, const std::function<std::string()>& message) {
  const std::lock_guard lock(mutex_);
  if (cut_ && by >= *cut_) {
    ++dropped_;
    return;
  }
  std::string line = message();
  if (!line.ends_with('\n')) line += '\n';
  size_ += line.size();
  lines_.emplace(by, std::move(line));
  while (size_ > limit) {
    const auto last = std::prev(lines_.end());
    size_ -= last->second.size();
    cut_ = last->first;
    ++dropped_;
    lines_.erase(last);
  }
}

std::string Printout::text() const {
  std::string all;
  for (const auto& [by, line] : lines_) all += line;
  if (dropped_ != 0) {
    all += fmt::format("[{} more messages were dropped: a launch prints at most {} bytes]\n",
                       dropped_, limit);
  }
  return all;
}

}  // namespace heddle::cpu::checker
