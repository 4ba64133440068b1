// What each command found, and the same as JSON.
#pragma once

#include <map>

#include <heddle/cache.hpp>
#include <heddle/compare.hpp>
#include <heddle/conformance/suite.hpp>
#include <heddle/runtime.hpp>

namespace heddle::cli {

struct DevicesReport {
  std::vector<Device> devices;
  Selection selection;
  std::vector<PluginInfo> plugins;
};

/// The name and numbers of each `--print`.
using Printed = std::vector<std::pair<std::string, std::vector<Scalar>>>;

struct RunReport {
  Kernel kernel;
  double compile_ms = 0;
  /// What the kernel printed in its first launch.
  std::string output;
  Printed printed;
  /// One for each timed launch, rising.
  std::vector<double> launch_ms;
  std::optional<Error> error;
};

struct CompareReport {
  std::string kernel;
  CompareOptions options;
  std::optional<Comparison> comparison;
  /// From each device's first launch, by its id.
  std::map<std::string, std::string> output;
  std::map<std::string, Printed> printed;
};

struct InspectReport {
  Kernel kernel;
  double compile_ms = 0;
};

struct ConformReport {
  std::string plugin;
  conformance::Findings findings;
};

struct CacheReport {
  std::optional<std::string> directory;
  std::uint64_t max_size = 0;
  std::uint64_t size = 0;
  std::vector<CacheEntry> entries;
};

struct ClearReport {
  std::optional<std::string> directory;
  std::size_t removed = 0;
};

std::string to_json(const DevicesReport& report);
std::string to_json(const RunReport& report);
std::string to_json(const CompareReport& report);
std::string to_json(const InspectReport& report);
std::string to_json(const ConformReport& report);
std::string to_json(const CacheReport& report);
std::string to_json(const ClearReport& report);
std::string to_json(const std::optional<std::string>& file, const std::vector<Setting>& settings);

/// The words that the text and the JSON both use.
std::string_view use_of(const Binding& binding);
std::string_view to_string(Binding::Kind kind);
std::string_view to_string(conformance::Verdict verdict);

/// Such as "1.5 MiB".
std::string size_text(std::uint64_t bytes);

/// In UTC, as ISO 8601 has it.
std::string time_text(std::chrono::system_clock::time_point time);

}  // namespace heddle::cli
