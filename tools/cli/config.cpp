#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/reports.hpp"

namespace heddle::cli {

std::string show_config(const Options& options) {
  const Runtime runtime = make_runtime(options);
  const std::optional<std::string> file = runtime.configuration_file();
  std::vector<Setting> settings = runtime.settings();
  for (Setting& setting : settings) {
    if (setting.origin == "application") setting.origin = "command line";
  }
  if (options.json) return to_json(file, settings);

  // The text is TOML, so it can be the start of a configuration file.
  std::string text = file ? fmt::format("# read from {}\n", *file) : "# no configuration file\n";
  for (const Setting& setting : settings) {
    text += fmt::format("{:<44} # {}\n", setting.key + " = " + setting.value, setting.origin);
  }
  return text;
}

}  // namespace heddle::cli
