#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include <sys/ioctl.h>
#include <unistd.h>

namespace heddle {

/// One line on standard error that says how far a long run has come. It is silent unless that is a
/// terminal, and leaves nothing behind.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// `done` of the `total` steps have ended, and `activity` is the next.
  void show(std::size_t done, std::size_t total, std::string_view activity) {
    if (!is_terminal()) return;
    std::string line = '[' + std::to_string(done + 1) + '/' + std::to_string(total) + "] ";
    line += activity;
    // A line that wraps could not be erased.
    winsize window{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    if (window.ws_col > 0 && line.size() >= window.ws_col) line.resize(window.ws_col - 1U);
    std::fprintf(stderr, "%s%s", erase, line.c_str());
    shown_ = true;
  }

  /// Call it before printing anything else.
  void clear() {
    if (shown_) std::fputs(erase, stderr);
    shown_ = false;
  }

 private:
  static bool is_terminal() {
    const char* kind = std::getenv("TERM");
    return isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
  }

  static constexpr const char* erase = "\r\033[K";
  bool shown_ = false;
};

}  // namespace heddle
