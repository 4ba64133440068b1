#include "settings/configuration.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "settings/configuration_file.hpp"
#include "settings/selector.hpp"

namespace heddle::detail {
namespace {

namespace fs = std::filesystem;

/// An empty variable counts as unset, and so does any in a set-user-ID program.
std::optional<std::string> variable(const char* name) {
  const char* value = secure_getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

/// The items of a list, leaving out empty ones.
std::vector<std::string> split(const std::string& list, char separator) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream >> std::ws, item, separator);) {
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

/// An XDG base folder: the variable if it is absolute, or else `usual` in the home folder.
std::optional<fs::path> base_folder(const char* name, const char* usual) {
  if (const auto folder = variable(name); folder && folder->starts_with('/')) return *folder;
  if (const auto home = variable("HOME")) return fs::path(*home) / usual;
  return std::nullopt;
}

std::optional<std::string> find_file(const Options& options) {
  if (options.configuration_file || options.isolated) return options.configuration_file;
  std::error_code ignored;
  if (auto named = variable("HEDDLE_CONFIG")) {
    if (fs::status(*named, ignored).type() != fs::file_type::not_found) return named;
    throw Error(ErrorCode::unreadable_file, "HEDDLE_CONFIG: there is no file '" + *named + "'");
  }
  std::vector<fs::path> folders;
  if (const auto folder = base_folder("XDG_CONFIG_HOME", ".config")) folders.push_back(*folder);
  folders.emplace_back("/etc");
  for (const fs::path& folder : folders) {
    const fs::path file = folder / "heddle" / "heddle.toml";
    if (fs::exists(file, ignored)) return file.string();
  }
  return std::nullopt;
}

void prepend_plugin_paths(Configuration& configuration, std::vector<std::string> paths,
                          const std::string& origin) {
  std::erase(paths, "");
  if (paths.empty()) return;
  for (std::string& path : paths) path = fs::absolute(path).lexically_normal().string();
  configuration.plugin_paths.insert(configuration.plugin_paths.begin(), paths.begin(), paths.end());
  // These add to the other origins' paths, so each origin keeps its own line.
  std::erase_if(configuration.settings, [](const Setting& setting) {
    return setting.key == "plugin_paths" && setting.origin == "default";
  });
  configuration.settings.push_back({"plugin_paths", spell_list(paths), origin});
}

void place_cache(Configuration& configuration, const fs::path& folder, const char* origin) {
  configuration.cache.directory = fs::absolute(folder).lexically_normal().string();
  configuration.record({"cache.directory", spell_text(*configuration.cache.directory), origin});
}

void apply_defaults(Configuration& configuration, const Options& options) {
  configuration.devices = {.selectors = {"gpu", "cpu"}};
  configuration.record({"devices", spell_list(configuration.devices.selectors), "default"});
  configuration.record({"plugin_paths", spell_list({}), "default"});
  configuration.record({"check", "false", "default"});
  if (const auto folder = base_folder("XDG_CACHE_HOME", ".cache"); folder && !options.isolated) {
    place_cache(configuration, *folder / "heddle", "default");
  }
  configuration.record({"cache.max_size", spell_size(configuration.cache.max_size), "default"});
  configuration.record({"cache.disk", "true", "default"});
}

void apply_environment(Configuration& configuration) {
  if (auto devices = split(variable("HEDDLE_DEVICE").value_or(""), ','); !devices.empty()) {
    for (const std::string& selector : devices) check_selector_setting(selector, "HEDDLE_DEVICE");
    configuration.record({"devices", spell_list(devices), "HEDDLE_DEVICE"});
    configuration.devices = {devices, "HEDDLE_DEVICE"};
    for (auto& [name, kernel] : configuration.kernels) {
      if (kernel.devices.selectors.empty()) continue;
      kernel.devices = configuration.devices;
      configuration.record(
          {spell_key({"kernels", name, "device"}), spell_list(devices), "HEDDLE_DEVICE"});
    }
  }
  if (const auto folder = variable("HEDDLE_CACHE_DIR")) {
    place_cache(configuration, *folder, "HEDDLE_CACHE_DIR");
  }
  prepend_plugin_paths(configuration, split(variable("HEDDLE_PLUGIN_PATH").value_or(""), ':'),
                       "HEDDLE_PLUGIN_PATH");
}

void apply_application(Configuration& configuration, const Options& options) {
  constexpr const char* origin = "application";
  prepend_plugin_paths(configuration, options.plugin_paths, origin);
  if (options.cache_directory) {
    if (options.cache_directory->empty()) {
      throw Error(ErrorCode::invalid_setting, "set_cache_directory: the path is empty");
    }
    place_cache(configuration, *options.cache_directory, origin);
  }
  if (options.cache_max_size) {
    configuration.cache.max_size = *options.cache_max_size;
    configuration.record({"cache.max_size", spell_size(*options.cache_max_size), origin});
  }
  if (options.disk_cache) {
    configuration.cache.disk = *options.disk_cache;
    configuration.record({"cache.disk", *options.disk_cache ? "true" : "false", origin});
  }
  if (options.pool_size) {
    configuration.pool_size = options.pool_size;
    configuration.record({"memory.pool_size", spell_size(*options.pool_size), origin});
  }
  if (const auto check = options.check) {
    configuration.check = {*check, origin, true};
    configuration.record({"check",
                          check == Check::with_nan ? spell_text("nan")
                          : check == Check::on     ? "true"
                                                   : "false",
                          origin});
  }
  for (const BackendOption& option : options.backend_options) {
    configuration.set_backend_option(option, spell_untyped(option.value));
  }
}

}  // namespace

void Configuration::record(Setting setting) {
  const auto earlier = std::ranges::find(settings, setting.key, &Setting::key);
  (earlier == settings.end() ? settings.emplace_back() : *earlier) = std::move(setting);
}

void Configuration::set_backend_option(BackendOption option, std::string spelling) {
  record({spell_key({"backends", option.backend, option.key}), std::move(spelling), option.origin});
  std::erase_if(backend_options, [&](const BackendOption& earlier) {
    return earlier.backend == option.backend && earlier.key == option.key;
  });
  backend_options.push_back(std::move(option));
}

const SelectorList& Configuration::devices_for(std::string_view kernel) const {
  const auto found = kernels.find(kernel);
  if (found == kernels.end() || found->second.devices.selectors.empty()) return devices;
  return found->second.devices;
}

std::optional<Bounds> Configuration::bounds_for(std::string_view kernel) const {
  const auto found = kernels.find(kernel);
  return found == kernels.end() || !found->second.bounds ? bounds : found->second.bounds;
}

CheckSetting Configuration::check_for(std::optional<std::string_view> kernel,
                                      std::optional<Check> own, std::string_view backend) const {
  if (own) return {*own, "application", true};
  const auto found = kernel ? kernels.find(*kernel) : kernels.end();
  if (found != kernels.end() && found->second.check) return *found->second.check;
  for (const BackendOption& option : backend_options) {
    if (option.backend == backend && option.key == check_key &&
        (option.from_code || !check.from_code)) {
      // A backend that is present has refused any other value.
      return {parse_check(option.value).value_or(Check::off), option.origin, option.from_code};
    }
  }
  return check;
}

Configuration load_configuration(const Options& options) {
  Configuration configuration{.file = find_file(options)};
  apply_defaults(configuration, options);
  if (configuration.file) read_configuration_file(*configuration.file, configuration);
  if (!options.isolated) apply_environment(configuration);
  apply_application(configuration, options);
  return configuration;
}

}  // namespace heddle::detail
