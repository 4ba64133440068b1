#include <algorithm>

#include "cli/commands.hpp"
#include "cli/kernel_output.hpp"
#include "cli/outputs.hpp"
#include "cli/reports.hpp"
#include "cli/watchdog.hpp"
#include "timing.hpp"

namespace heddle::cli {
namespace {

std::string to_text(const RunReport& report) {
  std::string text = report.output + printed_lines(report.printed);
  if (const std::vector<double>& times = report.launch_ms; !times.empty()) {
    text += fmt::format(
        "{} on {}: median {:.3f} ms over {} launch{} ({:.3f} to {:.3f}); {} in {:.0f} ms\n",
        report.kernel.name(), report.kernel.device().id(), timing::median(times), times.size(),
        times.size() == 1 ? "" : "es", times.front(), times.back(),
        report.kernel.origin() == KernelOrigin::disk_cache ? "loaded from the cache" : "compiled",
        report.compile_ms);
  }
  return text;
}

/// Shows what a kernel had to say before `error` ended the command.
void show_failure(RunReport report, const Error& error, const Watchdog& watchdog, bool json) {
  if (watchdog.fired()) tell_reports(error);
  if (error.reports().empty() && report.output.empty()) return;
  report.error = error;
  report.printed.clear();
  report.launch_ms.clear();
  print_now(json ? to_json(report) : report.output);
}

}  // namespace

std::string run_kernel(const Options& options) {
  Watchdog watchdog(options.timeout, options.file);
  watchdog.now("reading its arguments");
  const Grid grid = make_grid(options);
  const std::uint32_t repeats = options.repeat ? parse_count("--repeat", *options.repeat) : 0;
  KernelConfiguration configuration = make_configuration(options);
  const KernelDefinition definition = make_definition(options);
  std::vector<GivenArgument> arguments = read_arguments(options);

  watchdog.now("starting the device");
  const KernelOutput output;
  const Runtime runtime = make_runtime(options, LogLevel::warning, output.sink());
  const Device device = choose_device(runtime, options, definition);

  RunReport report;
  std::vector<SavedFile> saves;
  std::vector<Bytes> contents;
  const auto work = [&] {
    watchdog.now("compiling");
    report.compile_ms = timing::milliseconds([&] {
      report.kernel = compile_with_constants(device, definition, configuration, arguments, options);
    });

    watchdog.now("filling its buffers");
    const BoundKernel bound = bind_arguments(runtime, report.kernel, arguments, options);
    const std::vector<NamedBuffer> prints = check_prints(options, bound);
    saves = check_saves(options, bound);

    watchdog.now("running");
    const auto launch = [&] { watchdog.wait_for(bound.kernel.launch(grid)); };
    launch();
    report.output = output.take();
    report.printed = read_prints(options, prints);
    for (const SavedFile& save : saves) contents.push_back(save.encode());
    for (std::uint32_t i = 0; i < repeats; ++i) {
      report.launch_ms.push_back(timing::milliseconds(launch));
    }
  };
  try {
    traced(runtime, options, work);
  } catch (const Error& error) {
    report.output += output.take();
    show_failure(report, error, watchdog, options.json);
    throw;
  }
  std::ranges::sort(report.launch_ms);

  watchdog.stop();
  for (std::size_t i = 0; i < saves.size(); ++i) saves[i].write(contents[i]);
  return options.json ? to_json(report) : to_text(report);
}

}  // namespace heddle::cli
