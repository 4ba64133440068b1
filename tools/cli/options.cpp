#include "cli/options.hpp"

#include <charconv>
#include <cmath>

#include "cli/data/number.hpp"
#include "cli/data/value.hpp"

namespace heddle::cli {
namespace {

constexpr std::pair<std::string_view, Optimisation> levels[] = {
    {"0", Optimisation::none},   {"none", Optimisation::none}, {"1", Optimisation::o1},
    {"2", Optimisation::o2},     {"3", Optimisation::o3},      {"s", Optimisation::size},
    {"size", Optimisation::size}};

Optimisation parse_level(std::string_view text) {
  const std::string_view level = text.substr(text.starts_with('O') || text.starts_with('o'));
  for (const auto& [name, value] : levels) {
    if (level == name) return value;
  }
  throw UsageError("-O: '{}' is not one of none, 0, 1, 2, 3, s and size", text);
}

Shape parse_axes(std::string_view flag, const std::string& text) {
  Shape axes = concerning(flag, [&] { return parse_shape(text, ','); });
  if (axes.size() > 3) throw UsageError("{}: '{}' has more than three axes", flag, text);
  axes.resize(3, 1);
  return axes;
}

Dim3 parse_block(const std::string& text) {
  const Shape axes = parse_axes("--block", text);
  const auto axis = [&](int i) { return parse_count("--block", std::to_string(axes[i])); };
  return {axis(0), axis(1), axis(2)};
}

template <class T>
bool parse_whole_text(std::string_view text, T& value) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

OptionValue typed(const std::string& text) {
  if (text == "true" || text == "false") return text == "true";
  if (std::int64_t whole = 0; parse_whole_text(text, whole)) return whole;
  if (double real = 0; parse_whole_text(text, real) && std::isfinite(real)) return real;
  return text;
}

std::optional<Check> wanted_check(const Options& options) {
  const std::string& level = options.check;
  // The flag alone reads "true".
  if (!level.empty() && level != "true" && level != "false" && level != "nan") {
    throw UsageError("--check: '{}' is not one of true, false and nan", level);
  }
  if (options.check_nan || level == "nan") return Check::with_nan;
  if (level.empty()) return std::nullopt;
  return level == "true" ? Check::on : Check::off;
}

}  // namespace

std::pair<std::string, std::string> split_assignment(std::string_view flag, std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == text.npos) {
    throw UsageError("{}: '{}' is not of the form NAME=VALUE", flag, text);
  }
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

std::uint32_t parse_count(std::string_view flag, const std::string& text, std::uint32_t least) {
  if (std::uint32_t count = 0; parse_whole_text(text, count) && count >= least) return count;
  throw UsageError("{}: '{}' is not a whole number from {} to {}", flag, text, least, UINT32_MAX);
}

double parse_timeout(const std::string& text) {
  const double seconds =
      concerning("--timeout", [&] { return parse_number(text, ScalarType::float64).as<double>(); });
  if (!(seconds > 0)) throw UsageError("--timeout: '{}' is not above 0", text);
  return seconds;
}

conformance::BackendOption parse_backend_option(const std::string& text) {
  const auto [name, value] = split_assignment("--backend-option", text);
  const std::size_t dot = name.find('.');
  if (dot == name.npos) {
    throw UsageError("--backend-option: '{}' is not of the form BACKEND.KEY=VALUE", text);
  }
  return {name.substr(0, dot), name.substr(dot + 1), value};
}

Runtime make_runtime(const Options& options, LogLevel least, PrintSink print) {
  RuntimeOptions settings;
  if (print) settings.set_print_sink(std::move(print));
  if (options.config) settings.set_configuration_file(*options.config);
  for (const std::string& text : options.backend_options) {
    const auto [backend, key, value] = parse_backend_option(text);
    settings.set_backend_option(backend, key, value, "command line");
  }
  if (options.verbose) least = LogLevel::debug;
  settings.set_log_sink([least](LogLevel level, std::string_view message) {
    if (level < least) return;
    tell(fmt::format("{}{}", level == LogLevel::warning ? "warning: " : "", message));
  });
  return Runtime(settings);
}

KernelDefinition make_definition(const Options& options) {
  KernelDefinition definition = KernelDefinition::from_file(options.file);
  if (options.language) definition.set_language(*options.language);
  if (options.entry) definition.set_entry_point(*options.entry);
  return definition;
}

KernelConfiguration make_configuration(const Options& options) {
  KernelConfiguration configuration;
  configuration.set_check(wanted_check(options));
  if (options.optimisation) configuration.set_optimisation(parse_level(*options.optimisation));
  if (options.block) configuration.set_block(parse_block(*options.block));
  if (options.subgroup_size) {
    configuration.set_subgroup_size(parse_count("--subgroup-size", *options.subgroup_size));
  }
  for (const std::string& text : options.defines) {
    if (text.find('=') == text.npos) {
      configuration.define(text);
    } else {
      const auto [name, value] = split_assignment("-D", text);
      configuration.define(name, value);
    }
  }
  for (const std::string& folder : options.include_paths) configuration.add_include_path(folder);
  for (const std::string& text : options.kernel_options) {
    const auto [key, value] = split_assignment("--option", text);
    configuration.set_option(key, typed(value));
  }
  return configuration;
}

Grid make_grid(const Options& options) {
  if (options.groups.has_value() == options.threads.has_value()) {
    throw UsageError("give the size of the launch with either --groups or --threads");
  }
  const Shape axes = options.groups ? parse_axes("--groups", *options.groups)
                                    : parse_axes("--threads", *options.threads);
  const std::uint32_t shared_memory =
      options.shared_memory ? parse_count("--shared-memory", *options.shared_memory) : 0;
  return Grid(options.groups ? Grid::Unit::groups : Grid::Unit::threads, axes[0], axes[1], axes[2])
      .with_shared_memory(shared_memory);
}

Device choose_device(const Runtime& runtime, const Options& options,
                     const KernelDefinition& definition) {
  return options.device ? runtime.device(*options.device)
                        : runtime.device_for_kernel(definition.name(), wanted_check(options),
                                                    definition.language());
}

void tell(std::string_view message) {
  // fmt would throw if standard error is closed, and there is nowhere left to report that.
  const std::string line = fmt::format("heddle: {}\n", message);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

void tell_reports(const Error& error) {
  for (const Report& report : error.reports()) tell(report.message());
}

void print_now(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

}  // namespace heddle::cli
