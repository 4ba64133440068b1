#include <heddle/metrics.hpp>

#include "cli/commands.hpp"
#include "cli/data/file.hpp"
#include "cli/outputs.hpp"
#include "cli/reports.hpp"
#include "cli/watchdog.hpp"
#include "timing.hpp"

namespace heddle::cli {
namespace {

std::vector<NamedBuffer> check_prints(const Options& options, const BoundKernel& bound) {
  std::vector<NamedBuffer> prints;
  for (const std::string& name : options.prints) {
    concerning("--print " + name, [&] { prints.emplace_back(name, bound); });
  }
  return prints;
}

std::vector<SavedFile> check_saves(const Options& options, const BoundKernel& bound) {
  std::vector<SavedFile> saves;
  std::vector<std::string> paths;
  for (const std::string& text : options.saves) {
    const auto assignment = split_assignment("--save", text);
    concerning("--save " + text, [&] {
      saves.emplace_back(assignment.first, assignment.second, bound);
      const std::string path = resolved_path(assignment.second);
      if (std::ranges::count(paths, path) > 0) throw UsageError("another --save writes that file");
      paths.push_back(path);
    });
  }
  return saves;
}

std::string to_text(const RunReport& report) {
  std::string text;
  for (const auto& [name, numbers] : report.printed) {
    text += name + " =";
    for (const Scalar number : numbers) text.append(" ").append(to_string(number));
    text += '\n';
  }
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

/// Runs `action`, and then writes any trace, of a failure too.
void traced(const Runtime& runtime, const Options& options, const std::function<void()>& action) {
  if (!options.trace) return action();
  const std::string subject = "--trace " + *options.trace;
  concerning(subject, [&] { check_writable(*options.trace); });
  const Metrics metrics = runtime.metrics();
  metrics.start_trace();
  std::exception_ptr failure;
  try {
    action();
  } catch (const Error& error) {
    if (error.is_usage_error()) throw;
    failure = std::current_exception();
  }
  const std::string text = metrics.to_chrome_trace();
  concerning(subject, [&] { replace_file(*options.trace, std::as_bytes(std::span(text))); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

std::string run_kernel(const Options& options) {
  Watchdog watchdog(options.timeout, options.file);
  watchdog.now("reading its arguments");
  const Grid grid = make_grid(options);
  const std::uint32_t repeats = options.repeat ? parse_count("--repeat", *options.repeat) : 0;
  const KernelConfiguration configuration = make_configuration(options);
  const KernelDefinition definition = make_definition(options);
  std::vector<GivenArgument> arguments = read_arguments(options);

  watchdog.now("starting the device");
  const Runtime runtime = make_runtime(options);
  const Device device = choose_device(runtime, options, definition.name());

  RunReport report;
  std::vector<SavedFile> saves;
  std::vector<Bytes> contents;
  traced(runtime, options, [&] {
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
    for (std::size_t i = 0; i < prints.size(); ++i) {
      report.printed.emplace_back(options.prints[i], prints[i].numbers());
    }
    for (const SavedFile& save : saves) contents.push_back(save.encode());
    for (std::uint32_t i = 0; i < repeats; ++i) {
      report.launch_ms.push_back(timing::milliseconds(launch));
    }
  });
  std::ranges::sort(report.launch_ms);

  watchdog.stop();
  for (std::size_t i = 0; i < saves.size(); ++i) saves[i].write(contents[i]);
  return options.json ? to_json(report) : to_text(report);
}

}  // namespace heddle::cli
