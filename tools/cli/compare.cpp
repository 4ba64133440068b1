#include <algorithm>

#include "cli/commands.hpp"
#include "cli/data/number.hpp"
#include "cli/kernel_output.hpp"
#include "cli/outputs.hpp"
#include "cli/usage_error.hpp"
#include "cli/watchdog.hpp"

namespace heddle::cli {
namespace {

/// Calls `set` with the flag's value, if it was given.
template <class T, class Set>
void apply_number(std::string_view flag, const std::optional<std::string>& text, const Set& set) {
  if (!text) return;
  concerning(flag, [&] { set(parse_number(*text, scalar_type_of<T>).template as<T>()); });
}

CompareOptions make_compare_options(const Options& options) {
  CompareOptions made;
  const bool own =
      options.absolute_tolerance || options.relative_tolerance || options.ulp_tolerance;
  if (own && options.exact) throw UsageError("--exact cannot go with a tolerance");
  if (!own && !options.exact) {
    // Vulkan lets sin and cos be 2^-11 off. Its exp(x) may be 3 + 2|x| ULP off, which for a float
    // stays under 0.0001 of the value. For a half that is less than one ULP, so a few are allowed.
    made.set_absolute_tolerance(0.0005).set_relative_tolerance(0.0001).set_ulp_tolerance(4);
  }
  apply_number<double>("--abs-tolerance", options.absolute_tolerance,
                       [&](double error) { made.set_absolute_tolerance(error); });
  apply_number<double>("--rel-tolerance", options.relative_tolerance,
                       [&](double error) { made.set_relative_tolerance(error); });
  apply_number<std::uint64_t>("--ulp-tolerance", options.ulp_tolerance,
                              [&](std::uint64_t error) { made.set_ulp_tolerance(error); });
  apply_number<std::uint32_t>("--repeat", options.repeat,
                              [&](std::uint32_t count) { made.set_repeats(count); });
  apply_number<std::uint32_t>("--places", options.places,
                              [&](std::uint32_t count) { made.set_max_places(count); });
  return made;
}

std::vector<Device> choose_devices(const Runtime& runtime, const Options& options,
                                   const std::string& language) {
  std::vector<Device> devices = options.devices.empty() ? runtime.devices() : std::vector<Device>();
  std::erase_if(devices, [&](const Device& device) {
    return std::ranges::count(device.info().languages, language) == 0;
  });
  for (const std::string& selector : options.devices) {
    const Device device = runtime.device(selector);
    if (std::ranges::count(devices, device) == 0) devices.push_back(device);
  }
  // This says why there is none.
  if (devices.empty()) devices.push_back(runtime.device({.language = language}));
  return devices;
}

/// Laying the arguments out takes a kernel, and that of any device will do. With none, it throws
/// the first error.
BoundKernel bind_on_any(std::vector<Device> devices, const KernelDefinition& definition,
                        KernelConfiguration& configuration, std::vector<GivenArgument>& arguments,
                        const Options& options) {
  // "It cannot check" would hide an error in the source.
  std::ranges::stable_partition(
      devices, [](const Device& each) { return each.info().has(Feature::checking); });
  std::exception_ptr first;
  for (const Device& device : devices) {
    try {
      const Kernel kernel =
          compile_with_constants(device, definition, configuration, arguments, options);
      return bind_arguments(device.runtime(), kernel, arguments, options);
    } catch (const Error& error) {
      if (error.is_usage_error()) throw;
      if (!first) first = std::current_exception();
    }
  }
  std::rethrow_exception(first);
}

std::vector<Argument> compared_arguments(const BoundKernel& bound) {
  std::vector<Argument> arguments;
  for (const GivenBuffer& given : bound.buffers)
    arguments.emplace_back(given.argument->name, given.buffer);
  arguments.insert(arguments.end(), bound.values.begin(), bound.values.end());
  return arguments;
}

/// Puts a device's results where `--print` and `--save` look.
void load_results(const DeviceComparison& device, const BoundKernel& bound) {
  for (std::size_t i = 0; i < device.differences().size(); ++i) {
    for (const GivenBuffer& given : bound.buffers) {
      if (given.argument->name == device.differences()[i].name())
        given.buffer.write(device.contents(i));
    }
  }
}

std::string to_text(const CompareReport& report) {
  std::string text;
  for (const DeviceComparison& each : report.comparison->devices()) {
    const std::string& id = each.device().id();
    if (const std::string& output = report.output.at(id); !output.empty()) {
      text += fmt::format("{} printed:\n{}", id, output);
    }
    text += printed_lines(report.printed.at(id), id + ": ");
  }
  return text + report.comparison->message();
}

/// Empty if all is well.
std::string complaint(const Comparison& comparison) {
  std::string text;
  for (const DeviceComparison& each : comparison.devices()) {
    if (each.agrees()) continue;
    const bool differs = std::ranges::any_of(
        each.differences(),
        [](const BufferDifference& buffer) { return buffer.beyond_tolerance() > 0; });
    text += fmt::format("{}{} {}", text.empty() ? "" : "; ", each.device().id(),
                        each.error() ? "failed"
                        : differs    ? "differs from the reference"
                                     : "varies from run to run");
  }
  return text;
}

}  // namespace

std::string compare_devices(const Options& options) {
  Watchdog watchdog(options.timeout, options.file);
  watchdog.now("reading its arguments");
  const Grid grid = make_grid(options);
  KernelConfiguration configuration = make_configuration(options);
  const KernelDefinition definition = make_definition(options);
  CompareReport report{.kernel = definition.name(), .options = make_compare_options(options)};
  std::vector<GivenArgument> arguments = read_arguments(options);

  watchdog.now("starting the devices");
  const KernelOutput output;
  const Runtime runtime = make_runtime(options, LogLevel::warning, output.sink());
  const std::vector<Device> devices = choose_devices(runtime, options, definition.language());

  std::vector<SavedFile> saves;
  std::vector<Bytes> contents;
  traced(runtime, options, [&] {
    watchdog.now("compiling");
    const BoundKernel bound = bind_on_any(devices, definition, configuration, arguments, options);
    const std::vector<NamedBuffer> prints = check_prints(options, bound);
    saves = check_saves(options, bound);

    watchdog.now("comparing");
    std::string speaker = devices.front().id();
    const auto before_launch = [&](const Device& device, std::uint32_t run) {
      report.output[speaker] += output.take();
      speaker = device.id();
      if (run == 0) output.listen();
    };
    report.comparison = compare(devices, definition, configuration, grid, compared_arguments(bound),
                                CompareOptions(report.options)
                                    .set_stop_token(watchdog.token())
                                    .set_progress(before_launch));
    report.output[speaker] += output.take();

    for (const DeviceComparison& each : report.comparison->devices()) {
      report.output.try_emplace(each.device().id());
      Printed& printed = report.printed[each.device().id()];
      if (each.runs() == 0 || watchdog.fired() || (prints.empty() && saves.empty())) continue;
      load_results(each, bound);
      printed = read_prints(options, prints);
      if (&each != report.comparison->reference()) continue;
      for (const SavedFile& save : saves) contents.push_back(save.encode());
    }
  });

  std::string text = options.json ? to_json(report) : to_text(report);
  const std::string wrong = complaint(*report.comparison);
  if (!wrong.empty()) print_now(text);
  for (const DeviceComparison& each : report.comparison->devices()) {
    if (each.error()) tell(each.error()->what());
  }
  watchdog.stop();
  for (std::size_t i = 0; i < contents.size(); ++i) saves[i].write(contents[i]);
  if (wrong.empty()) return text;
  throw Error(ErrorCode::kernel_failed, fmt::format("{}: {}", options.file, wrong));
}

}  // namespace heddle::cli
