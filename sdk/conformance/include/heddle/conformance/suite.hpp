// The conformance suite: runs rules on a plugin's file, which only child processes load.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace heddle::conformance {

class Probe;

enum class Scope {
  essential,  ///< Once, and first. Nothing else can be tried if it fails.
  plugin,     ///< Once.
  device,     ///< On each device, with each kernel in the first language that has it.
  language    ///< On each device, in each language that has its kernels.
};

struct Rule {
  const char* name;
  Scope scope;
  const char* statement;
  /// Returns if the rule holds.
  void (*check)(Probe& probe);
};

/// The rules that need only the C table, with the essential ones first.
[[nodiscard]] std::vector<Rule> abi_rules();

struct BackendOption {
  std::string backend, key, value;
};

struct Plan {
  std::string plugin;  ///< An absolute path.
  std::vector<Rule> rules;
  std::vector<BackendOption> options;
  std::optional<std::uint32_t> device;
  /// Has files NAME.LANGUAGE, which add to the suite's kernels or replace them. May be empty.
  std::string kernel_folder;
  double timeout_seconds = 60;  ///< For each rule on each device.
};

enum class Verdict { passed, failed, skipped };

struct Result {
  Rule rule;
  std::optional<std::uint32_t> device;
  Verdict verdict = Verdict::failed;
  /// Why it failed or was skipped.
  std::string reason;
  /// For Scope::language, those that it passed in.
  std::vector<std::string> languages;
  /// The end of what the plugin printed and logged meanwhile.
  std::string output;
};

struct Findings {
  std::string backend, version;
  std::vector<std::string> devices;
  std::vector<Result> results;

  [[nodiscard]] std::size_t count(Verdict verdict) const;
};

/// The plan names an option or a device that the plugin does not have.
struct WrongPlan : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Is told of each rule as it starts, and of how many of the `total` have ended.
using Observer = std::function<void(const Rule& rule, std::size_t done, std::size_t total)>;

/// It forks, so the caller must have no other thread.
[[nodiscard]] Findings run(const Plan& plan, const Observer& observer);

}  // namespace heddle::conformance
