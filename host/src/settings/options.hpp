#pragma once

#include <optional>
#include <vector>

#include <heddle/runtime_options.hpp>

namespace heddle::detail {

/// One key under `[backends.NAME]`.
struct BackendOption {
  std::string backend;
  std::string key;
  std::string value;   ///< As a plugin gets it.
  std::string origin;  ///< As in `Setting`.
  bool from_code = false;
};

/// A key that the host reads for itself, in any backend's section.
inline constexpr std::string_view check_key = "check";

/// Nothing unless the text is "true", "false" or "nan".
[[nodiscard]] inline std::optional<Check> parse_check(std::string_view text) {
  if (text == "true") return Check::on;
  if (text == "false") return Check::off;
  if (text == "nan") return Check::with_nan;
  return std::nullopt;
}

/// What `RuntimeOptions` holds.
struct Options {
  std::optional<std::string> configuration_file;
  std::vector<std::string> plugin_paths;
  std::vector<BackendOption> backend_options;
  std::optional<std::string> cache_directory;
  std::optional<std::uint64_t> cache_max_size;
  std::optional<bool> disk_cache;
  std::optional<std::uint64_t> pool_size;
  std::optional<Check> check;
  bool isolated = false;
  LogSink log_sink;
  PrintSink print_sink;
};

}  // namespace heddle::detail
