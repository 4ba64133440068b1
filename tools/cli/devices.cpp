#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/reports.hpp"

namespace heddle::cli {
namespace {

std::string describe(const DeviceInfo& info, bool chosen) {
  std::string text = fmt::format("{}  {}{}\n", info.id, info.name, chosen ? "  (chosen)" : "");
  const auto fact = [&text](std::string_view label, const auto& value) {
    text += fmt::format("  {:<10} {}\n", label, value);
  };
  std::vector<std::string_view> features;
  for (const Feature feature : info.features) features.push_back(to_string(feature));

  fact("kind", to_string(info.kind));
  fact("driver", info.driver);
  fact("memory", fmt::format("{}, at most {} a binding", size_text(info.memory_size),
                             size_text(info.max_storage_binding_size)));
  fact("workgroup",
       fmt::format("at most {} invocations and {} of shared memory", info.max_workgroup_invocations,
                   size_text(info.max_shared_memory_size)));
  if (info.default_subgroup_size > 0) {
    fact("subgroup", info.subgroup_sizes.size() < 2
                         ? std::to_string(info.default_subgroup_size)
                         : fmt::format("{}, or any of {}", info.default_subgroup_size,
                                       fmt::join(info.subgroup_sizes, " ")));
  }
  fact("languages", fmt::to_string(fmt::join(info.languages, " ")));
  fact("features", fmt::to_string(fmt::join(features, " ")));
  return text;
}

std::string to_text(const DevicesReport& report) {
  std::string text = report.devices.empty() ? "no devices\n" : "";
  for (const Device& device : report.devices) {
    text += describe(device.info(), report.selection.device == device);
  }
  for (const PassedOver& each : report.selection.passed_over) {
    text += fmt::format("passed over {}: {}\n", each.device.empty() ? each.selector : each.device,
                        each.reason);
  }
  for (const PluginInfo& plugin : report.plugins) {
    if (plugin.skipped_because.empty()) continue;
    text += fmt::format("skipped plugin {}: {}\n", plugin.path, plugin.skipped_because);
  }
  return text;
}

}  // namespace

std::string size_text(std::uint64_t bytes) {
  constexpr const char* units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  const char* const* unit = units;
  for (; amount >= 1024; amount /= 1024) ++unit;
  return fmt::format("{:.4g} {}", amount, *unit);
}

std::string list_devices(const Options& options) {
  // The warnings are of skipped plugins, which the report lists.
  const Runtime runtime = make_runtime(options, LogLevel::error);
  const DevicesReport report{runtime.devices(), runtime.select(), runtime.plugins()};
  return options.json ? to_json(report) : to_text(report);
}

}  // namespace heddle::cli
