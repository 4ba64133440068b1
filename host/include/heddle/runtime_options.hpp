#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <heddle/export.hpp>

namespace heddle {

/// How much a log message matters.
enum class LogLevel { debug, info, warning, error };

/// Receives the messages of Heddle and its plugins, on any thread, one at a time. It must not call
/// Heddle. What it throws is dropped.
using LogSink = std::function<void(LogLevel level, std::string_view message)>;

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

  /// As `key = value` under `[backends.NAME]`. Booleans read "true" or "false". `origin` is what
  /// messages and `Setting::origin` call the place that the option came from.
  RuntimeOptions& set_backend_option(std::string backend, std::string key, std::string value,
                                     std::string origin = "application");

  /// Uses only what these options give: no environment variable, no search for a configuration
  /// file, and no plugin from beside the library.
  RuntimeOptions& set_isolated(bool isolated = true);

  /// Where messages go. By default they go nowhere.
  RuntimeOptions& set_log_sink(LogSink sink);

 private:
  friend detail::Internals;
  struct Data;
  std::shared_ptr<const Data> data_;
};

}  // namespace heddle
