#include <algorithm>
#include <ctime>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/reports.hpp"
#include "cli/usage_error.hpp"

namespace heddle::cli {
namespace {

constexpr const char* no_cache_directory = "there is no cache directory\n";

std::string count_entries(std::size_t count) {
  return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

/// A kernel's name is any bytes, and must stay on its own line.
std::string printable(std::string name) {
  std::ranges::replace_if(name, [](unsigned char byte) { return byte < ' ' || byte == 127; }, '?');
  return name;
}

std::string to_text(const CacheReport& report) {
  if (!report.directory) return no_cache_directory;
  std::string text;
  const auto add_row = [&text](const auto&... cells) {
    text += fmt::format("{:<20}  {:>10}  {:<6}  {:<10}  {}\n", cells...);
  };
  if (!report.entries.empty()) add_row("last used", "size", "kind", "device", "kernel");
  for (const CacheEntry& entry : report.entries) {
    add_row(time_text(entry.last_used()), size_text(entry.size_bytes()), to_string(entry.kind()),
            entry.device(), entry.valid() ? printable(entry.kernel()) : "(not valid)");
  }
  return text + fmt::format("{}, {} of {}, in {}\n", count_entries(report.entries.size()),
                            size_text(report.size), size_text(report.max_size), *report.directory);
}

std::string to_text(const ClearReport& report) {
  if (!report.directory) return no_cache_directory;
  return fmt::format("removed {} from {}\n", count_entries(report.removed), *report.directory);
}

}  // namespace

std::string time_text(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::tm parts{};
  char text[32];
  return {text, std::strftime(text, sizeof text, "%FT%TZ", gmtime_r(&seconds, &parts))};
}

std::string run_cache_action(const Options& options) {
  const std::string& action = options.cache_action;
  if (action.empty()) throw UsageError("cache needs an action: list or clear");
  if (action != "list" && action != "clear") {
    throw UsageError("cache: '{}' is neither list nor clear", action);
  }
  const Cache cache = make_runtime(options).cache();
  if (action == "clear") {
    const ClearReport report{cache.directory(), cache.clear()};
    return options.json ? to_json(report) : to_text(report);
  }
  CacheReport report{cache.directory(), cache.max_size(), 0, cache.entries()};
  for (const CacheEntry& entry : report.entries) report.size += entry.size_bytes();
  return options.json ? to_json(report) : to_text(report);
}

}  // namespace heddle::cli
