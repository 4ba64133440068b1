#include "plugins/backend.hpp"

#include <set>

#include <fmt/core.h>

#include "system/names.hpp"

namespace heddle::detail {
namespace {

/// The host keeps this option for itself, as it does `check_key`.
constexpr std::string_view enabled = "enabled";

LogLevel level_of(heddle_log_level level) {
  switch (level) {
    case HEDDLE_LOG_DEBUG: return LogLevel::debug;
    case HEDDLE_LOG_INFO: return LogLevel::info;
    case HEDDLE_LOG_WARNING: return LogLevel::warning;
    default: return LogLevel::error;
  }
}

void log_for_plugin(void* log, heddle_log_level level, heddle_string message) noexcept {
  (*static_cast<Log*>(log))(level_of(level), {message.data, message.size});
}

/// A section for an absent backend is no error, so a misspelt name can only be warned of. Names
/// that differ in the first letter, as "npu" and "cpu" do, are taken to be meant.
void log_absent_backends(std::span<const BackendOption> options,
                         const std::vector<std::string>& present, Log& log) {
  std::set<std::string_view> seen(present.begin(), present.end());
  for (const BackendOption& option : options) {
    if (!seen.insert(option.backend).second) continue;
    const auto nearest = nearest_name(option.backend, present);
    const bool misspelt = nearest && option.backend.starts_with(nearest->front());
    log(misspelt ? LogLevel::warning : LogLevel::info,
        fmt::format("{}: ignoring 'backends.{}', since there is no such backend{}", option.origin,
                    option.backend, misspelt ? "; " + suggest(option.backend, present) : ""));
  }
}

}  // namespace

Backend::Backend(std::string path, std::span<const BackendOption> options,
                 const std::list<Backend>& taken, Log& log, ExitListener& owner)
    : path_(std::move(path)),
      log_(log),
      owner_(owner),
      host_{.struct_size = sizeof host_, .context = &log, .log = log_for_plugin} {
  try {
    plugin_ = load_plugin(path_);
  } catch (const Error& error) {
    skip(LogLevel::warning, error.what());
    return;
  }
  if (const auto first = std::ranges::find(taken, name(), &Backend::name); first != taken.end()) {
    skip(LogLevel::info, fmt::format("the backend '{}' comes from {}", name(), first->path_));
    return;
  }
  take_options(options);
}

void Backend::take_options(std::span<const BackendOption> options) {
  std::vector<std::string> known = plugin_.option_names;
  known.emplace_back(enabled);
  known.emplace_back(check_key);
  for (const BackendOption& option : options) {
    if (option.backend != name()) continue;
    if (std::ranges::count(known, option.key) == 0) {
      throw Error(ErrorCode::invalid_setting,
                  fmt::format("{}: unknown setting 'backends.{}.{}'; {}", option.origin, name(),
                              option.key, suggest(option.key, known)));
    }
    if (option.key == check_key) {
      if (parse_check(option.value)) continue;
      throw Error(ErrorCode::invalid_setting,
                  fmt::format(R"({}: 'backends.{}.check' must be true, false or "nan", not '{}')",
                              option.origin, name(), option.value));
    }
    if (option.key != enabled) {
      options_.push_back(option);
    } else if (option.value == "false") {
      skip(LogLevel::info, "disabled by " + option.origin);
    } else if (option.value != "true") {
      throw Error(ErrorCode::invalid_setting,
                  fmt::format("{}: 'backends.{}.enabled' must be true or false, not '{}'",
                              option.origin, name(), option.value));
    }
  }
}

PluginInfo Backend::info() const {
  const std::lock_guard lock(mutex_);
  return {path_, plugin_.name, plugin_.version, skipped_because_};
}

std::list<Accelerator>& Backend::devices() {
  const std::lock_guard lock(mutex_);
  if (instance_ || !skipped_because_.empty()) return devices_;
  try {
    start();
  } catch (const Error& error) {
    const bool created = instance_ != nullptr;
    devices_.clear();
    instance_.reset();
    if (!created && error.code() == ErrorCode::invalid_argument) refuse_option_value(error.what());
    skip(LogLevel::warning, fmt::format("it failed to start: {}", error.what()));
  }
  return devices_;
}

void Backend::start() {
  std::vector<heddle_pair> pairs;
  for (const BackendOption& option : options_) {
    pairs.push_back({to_abi(option.key), to_abi(option.value)});
  }
  const heddle_instance_request request{
      .struct_size = sizeof request, .host = &host_, .options = {pairs.data(), pairs.size()}};
  heddle_instance* instance = nullptr;
  call_plugin([&](auto* error) { return plugin_.instance.create(&request, &instance, error); });
  instance_ = own(instance, plugin_.instance.destroy);
  // It may have loaded a driver, with static destructors of its own.
  listen_for_exit(owner_);
  const std::uint32_t count = plugin_.device.count(instance);
  for (std::uint32_t index = 0; index < count; ++index) {
    devices_.emplace_back(plugin_, instance, index);
  }
}

void Backend::skip(LogLevel level, std::string reason) {
  log_(level, fmt::format("skipping the plugin {}: {}", path_, reason));
  skipped_because_ = std::move(reason);
}

void Backend::refuse_option_value(std::string_view reason) const {
  // The reason starts with the option's name, of which a shorter one may be the start.
  const BackendOption* named = nullptr;
  for (const BackendOption& option : options_) {
    if (reason.starts_with(option.key) && (!named || option.key.size() > named->key.size())) {
      named = &option;
    }
  }
  throw Error(ErrorCode::invalid_setting,
              named != nullptr ? fmt::format("{}: backends.{}.{}", named->origin, name(), reason)
                               : fmt::format("backend '{}': {}", name(), reason));
}

std::list<Backend> load_backends(const std::vector<std::string>& files,
                                 std::span<const BackendOption> options, Log& log,
                                 ExitListener& owner) {
  std::list<Backend> backends;
  for (const std::string& file : files) {
    backends.emplace_back(file, options, backends, log, owner);
  }
  log_absent_backends(options, names_of(backends), log);
  return backends;
}

std::vector<std::string> names_of(const std::list<Backend>& backends) {
  std::vector<std::string> names;
  for (const Backend& backend : backends) {
    if (!backend.name().empty() && std::ranges::count(names, backend.name()) == 0) {
      names.push_back(backend.name());
    }
  }
  return names;
}

}  // namespace heddle::detail
