#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <heddle/report.hpp>
#include <heddle/scalar.hpp>

namespace heddle {

/// How much a log message matters.
enum class LogLevel { debug, info, warning, error };

/// The enumerator's name.
[[nodiscard]] HEDDLE_API std::string_view to_string(LogLevel level) noexcept;

/// Receives the messages of Heddle and its plugins, on any thread, one at a time. It must not call
/// Heddle. What it throws is dropped.
using LogSink = std::function<void(LogLevel level, std::string_view message)>;

/// Receives what kernels print, as whole lines, before their launch counts as done. The bytes need
/// not be UTF-8. As for a `LogSink`: any thread, one call at a time, it must not call Heddle, and
/// what it throws is dropped.
using PrintSink = std::function<void(std::string_view text)>;

/// What an application fixes in code when it makes a `Runtime`. It wins over the configuration file
/// and the environment. A value: copies are cheap and independent.
class HEDDLE_API RuntimeOptions {
 public:
  RuntimeOptions();
  RuntimeOptions(const RuntimeOptions&) = default;
  RuntimeOptions& operator=(const RuntimeOptions&) = default;

  /// Reads this file, which must exist, and looks for no other.
  RuntimeOptions& set_configuration_file(std::string path);

  /// A plugin's file, or a folder of them, to load before all others.
  RuntimeOptions& add_plugin_path(std::string path);

  /// As `key = value` under `[backends.NAME]`. `origin` is what messages and `Setting::origin` call
  /// the place that the option came from.
  RuntimeOptions& set_backend_option(std::string backend, std::string key, std::string value,
                                     std::string origin = "application");

  /// The same with a number or a boolean.
  RuntimeOptions& set_backend_option(std::string backend, std::string key, Number auto value) {
    return set_backend_option(std::move(backend), std::move(key), to_string(Scalar(value)));
  }

  /// As `cache.directory`: where compiled kernels are kept, in a subfolder for each user. A
  /// relative path starts at the current folder when the runtime is made.
  RuntimeOptions& set_cache_directory(std::string path);

  /// As `cache.max_size`: the most that this user's compiled kernels take on disk.
  RuntimeOptions& set_cache_max_size(std::uint64_t bytes);

  /// As `cache.disk`. With false, compiling neither reads nor writes the cache on disk.
  RuntimeOptions& set_disk_cache(bool enabled);

  /// As `memory.pool_size`: the most idle memory that is kept for reuse, on each device and on the
  /// host. 0 turns pooling off.
  RuntimeOptions& set_pool_size(std::uint64_t bytes);

  /// As `check`: for the kernels whose configuration and `[kernels.NAME]` section do not say. A
  /// device that was named in code and cannot check refuses them, with `unsupported`.
  RuntimeOptions& set_check(Check check = Check::on);

  /// Uses only what these options give: no environment variable, no search for a configuration
  /// file, no plugin from beside the library, and no default cache directory.
  RuntimeOptions& set_isolated(bool isolated = true);

  /// Where messages go. By default they go nowhere.
  RuntimeOptions& set_log_sink(LogSink sink);

  /// Where the text that kernels print goes. By default, to standard output, which is flushed.
  RuntimeOptions& set_print_sink(PrintSink sink);

 private:
  friend detail::Internals;
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace heddle
