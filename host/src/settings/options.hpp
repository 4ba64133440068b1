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
};

/// What `RuntimeOptions` holds.
struct Options {
  std::optional<std::string> configuration_file;
  std::vector<std::string> plugin_paths;
  std::vector<BackendOption> backend_options;
  std::optional<std::string> cache_directory;
  std::optional<std::uint64_t> cache_max_size;
  std::optional<bool> disk_cache;
  std::optional<std::uint64_t> pool_size;
  bool isolated = false;
  LogSink log_sink;
};

}  // namespace heddle::detail
