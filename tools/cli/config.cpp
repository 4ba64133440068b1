#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/reports.hpp"

namespace heddle::cli {
namespace {

/// Checks a backend's setting by starting the backend. False if there is no such backend.
bool check_with_backend(const Runtime& runtime, const Setting& setting) {
  return std::ranges::any_of(runtime.plugins(), [&](const PluginInfo& plugin) {
    if (!setting.key.starts_with("backends." + plugin.name + ".")) return false;
    static_cast<void>(runtime.select(plugin.name));
    return true;
  });
}

}  // namespace

std::string show_config(const Options& options) {
  const Runtime runtime = make_runtime(options);
  const std::optional<std::string> file = runtime.configuration_file();
  const std::vector<Setting> settings = runtime.settings();

  // The text is TOML, so it can be the start of a configuration file.
  std::string text = file ? fmt::format("# read from {}\n", *file) : "# no configuration file\n";
  std::set<std::string_view> keys;
  std::set<std::string> absent;
  for (const Setting& setting : settings) {
    const bool ignored =
        setting.key.starts_with("backends.") && !check_with_backend(runtime, setting);
    const std::string table = setting.key.substr(0, setting.key.rfind('.'));
    if (ignored && absent.insert(table).second) {
      tell(fmt::format("warning: {}: no plugin was found for [{}]", setting.origin, table));
    }
    // Plugin paths from several origins add up, and TOML allows a key only once.
    const bool repeated = !keys.insert(setting.key).second;
    text += fmt::format("{:<44} # {}{}\n",
                        (repeated ? "# and " : "") + setting.key + " = " + setting.value,
                        setting.origin, ignored ? "; ignored, as there is no such backend" : "");
  }
  return options.json ? to_json(file, settings) : text;
}

}  // namespace heddle::cli
