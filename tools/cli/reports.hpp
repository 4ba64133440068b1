// What each command found, and the same as JSON.
#pragma once

#include <heddle/runtime.hpp>

namespace heddle::cli {

struct DevicesReport {
  std::vector<Device> devices;
  Selection selection;
  std::vector<PluginInfo> plugins;
};

struct RunReport {
  Kernel kernel;
  double compile_ms = 0;
  std::vector<std::pair<std::string, std::vector<Scalar>>> printed;
  /// One for each timed launch, rising.
  std::vector<double> launch_ms;
};

std::string to_json(const DevicesReport& report);
std::string to_json(const RunReport& report);
std::string to_json(const Kernel& inspected);
std::string to_json(const std::optional<std::string>& file, const std::vector<Setting>& settings);

/// The words that the text and the JSON both use.
std::string_view to_string(Access access);
std::string_view to_string(Binding::Kind kind);

}  // namespace heddle::cli
