#include <CLI/CLI.hpp>

#include "cli/commands.hpp"
#include "cli/usage_error.hpp"

namespace heddle::cli {
namespace {

constexpr const char* commands =
    "start with devices, run, compare, inspect, conform, config or cache";

constexpr const char* general_examples = R"(
Examples:
  heddle devices
  heddle run saxpy.comp --threads 4 --arg x=1,2,3,4 --arg y=zeros:4 --arg n=4 --arg a=2 --print y
  heddle help run)";

constexpr const char* devices_examples = R"(
Examples:
  heddle devices
  heddle devices --json --backend-option cpu.isa=avx2)";

constexpr const char* inspect_examples = R"(
Examples:
  heddle inspect saxpy.comp
  heddle inspect saxpy.comp --device cpu --dump asm)";

constexpr const char* config_examples = R"(
Examples:
  heddle config
  heddle config --config heddle.toml --json)";

constexpr const char* cache_examples = R"(
Examples:
  heddle cache list
  heddle cache clear)";

constexpr const char* conform_examples = R"(
Only child processes load the plugin, so a crash or a hang fails one rule and the rest still run.
No configuration file or HEDDLE_ variable is read.

Examples:
  heddle conform build/mine.so
  heddle conform build/mine.so --rule queue --rule meaning.floats --timeout 10 -v

Exit status: 0; 1 if a rule fails; 2 for a wrong call or setting.)";

constexpr const char* run_examples = R"(
NAME is a buffer's block, instance or only member, its binding (2) or its set and binding (1.2);
or the name of a push constant, a member of a uniform block or a specialisation constant.
VALUE is a number, a list (1,2,3), zeros:N, iota:N, random:N (N may be a shape, 512x512),
or a .npy, .png or .bin file.

Examples:
  heddle run saxpy.comp --threads 4 --arg x=1,2,3,4 --arg y=zeros:4 --arg n=4 --arg a=2 --print y
  heddle run blur.comp --threads 512,512 --arg n=512 --arg source=grey.png \
      --arg blurred=zeros:512x512 --save blurred=soft.png --repeat 10

Exit status: 0; 1 if the kernel does not compile, passes a limit, fails, times out or is found
faulty; 2 for a wrong call, data file, setting or argument.)";

constexpr const char* compare_examples = R"(
Arguments are as for run. The first device is the reference. Integers must be equal. By default,
floats may be 0.0005 apart, 0.0001 of their value, or 4 ULP; a tolerance flag replaces all three.

Examples:
  heddle compare saxpy.comp --threads 99 --arg x=random:99 --arg y=random:99 --arg n=99 --arg a=3
  heddle compare saxpy.comp --device cpu,vulkan --exact --threads 4 --arg x=iota:4 \
      --arg y=iota:4 --arg n=4 --arg a=3

Exit status: 0; 1 if results differ or vary by more than the tolerance, or a device fails;
2 for a wrong call, data file, setting or argument.)";

void add(CLI::App& command, const char* flag, const char* form, std::optional<std::string>& value,
         const char* help) {
  const auto keep = [&value, flag](const std::string& text) {
    if (value) throw UsageError("{} is given twice", flag);
    value = text;
  };
  command.add_option(flag)->description(help)->type_name(form)->take_all()->each(keep);
}

/// A flag that may be repeated. Each takes one word, so that FILE can follow it.
CLI::Option* add(CLI::App& command, const char* flag, const char* form, Words& values,
                 const char* help) {
  return command.add_option(flag, values, help)->type_name(form)->allow_extra_args(false);
}

void add_general_flags(CLI::App& command, Options& options) {
  add(command, "--backend-option", "BACKEND.KEY=VALUE", options.backend_options,
      "Override a backend's setting, such as cpu.isa=avx2");
  command.add_flag("--json", options.json, "Print one JSON object");
  command.add_flag("-v,--verbose", options.verbose, "Show all that is logged");
}

void add_compile_flags(CLI::App& command, Options& options) {
  command.add_option("FILE", options.file, "GLSL, SPIR-V (.spv), HLSL (.hlsl) or OpenCL C (.cl)")
      ->required();
  add(command, "--language", "NAME", options.language, "The file's language, whatever its name");
  add(command, "--block", "X[,Y[,Z]]", options.block, "The workgroup size");
  add(command, "--entry", "NAME", options.entry, "The function to run, in place of main");
  add(command, "-D", "NAME[=VALUE]", options.defines, "Define a macro");
  add(command, "-I", "DIR", options.include_paths, "Look for includes here too");
  add(command, "-O", "LEVEL", options.optimisation, "none, 1, 2 (the default), 3 or size");
  add(command, "--subgroup-size", "N", options.subgroup_size, "Require this subgroup size");
  add(command, "--option", "KEY=VALUE", options.kernel_options, "An option for the compiler");
  add(command, "--timeout", "SECONDS", options.timeout, "Give up after this long, compiling too");
  command.add_flag("--check", options.check,
                   "Look for races, accesses out of bounds and other faults");
  command.add_flag("--check-nan", options.check_nan, "As --check, and for the first NaN too");
}

void add_launch_flags(CLI::App& command, Options& options) {
  add(command, "--groups", "X[,Y[,Z]]", options.groups, "Launch this many workgroups");
  add(command, "--threads", "X[,Y[,Z]]", options.threads,
      "Launch this many invocations, rounded up to whole workgroups");
  add(command, "--shared-memory", "BYTES", options.shared_memory,
      "Give each workgroup this much, in a language that sizes it at launch");
  add(command, "--arg", "NAME=VALUE", options.arguments, "Give a parameter its value");
  add(command, "--print", "NAME", options.prints, "Print a buffer after the launch");
  add(command, "--save", "NAME=FILE", options.saves, "Save a buffer as .npy, .png or .bin");
  add(command, "--seed", "SEED", options.seed, "Get other numbers from random:N");
  add(command, "--trace", "FILE", options.trace, "Write a timeline that Perfetto opens");
}

void add_compare_flags(CLI::App& command, Options& options) {
  add(command, "--device", "SELECTOR[,SELECTOR]", options.devices, "Use these, not every device")
      ->delimiter(',');
  add(command, "--repeat", "N", options.repeat, "Launch N more times on each device; 3 by default");
  add(command, "--abs-tolerance", "X", options.absolute_tolerance,
      "Tolerate floats this far apart");
  add(command, "--rel-tolerance", "X", options.relative_tolerance,
      "Or this fraction of their value");
  add(command, "--ulp-tolerance", "N", options.ulp_tolerance, "Or this many ULP");
  command.add_flag("--exact", options.exact, "Tolerate no difference");
  add(command, "--places", "N", options.places, "List N differences a buffer; 5 by default");
}

void add_conform_flags(CLI::App& command, Options& options) {
  command.add_option("PLUGIN", options.file, "The plugin's file")->required();
  add(command, "--rule", "NAME", options.rules, "Try only this rule, or this group of them");
  add(command, "--device", "INDEX", options.device, "Use only this one of the plugin's devices");
  add(command, "--timeout", "SECONDS", options.timeout, "The limit for each rule; 60 by default");
  add(command, "--kernels", "DIR", options.kernel_folder, "Take kernels from here too");
}

}  // namespace

std::string run_command_line(int argc, const char* const* argv) {
  CLI::App app("Runs a compute kernel on the CPU, on Vulkan or on any plugin's device.", "heddle");
  app.set_version_flag("--version", fmt::format("heddle {}", version()));
  app.require_subcommand(0, 1);

  Options options;
  Command chosen = nullptr;
  const auto add_command = [&](const char* name, Command command, const char* help) -> CLI::App& {
    return *app.add_subcommand(name, help)->callback([&chosen, command] { chosen = command; });
  };
  CLI::App& devices = add_command("devices", list_devices, "List the devices, and which is chosen");
  CLI::App& run = add_command("run", run_kernel, "Compile a kernel and launch it");
  CLI::App& compare = add_command("compare", compare_devices,
                                  "Launch a kernel on every device and report differences");
  CLI::App& inspect = add_command("inspect", inspect_kernel,
                                  "Compile a kernel and show its parameters and how it will run");
  CLI::App& conform = add_command("conform", run_conformance, "Hold a plugin to the ABI's rules");
  CLI::App& config = add_command("config", show_config, "Show the settings and their origins");
  CLI::App& cache = add_command("cache", run_cache_action, "List or clear the compiled kernels");
  cache.add_option("ACTION", options.cache_action, "list or clear");
  for (CLI::App* command : {&run, &compare}) add_launch_flags(*command, options);
  add(run, "--repeat", "N", options.repeat, "Time N more launches");
  add_conform_flags(conform, options);
  add_compare_flags(compare, options);
  add(inspect, "--arg", "NAME=VALUE", options.arguments, "Set a specialisation constant");
  add(inspect, "--dump", "STAGE[,STAGE]", options.dumps,
      "Print code; the CPU has steps, ir, llvm, asm")
      ->delimiter(',');
  for (CLI::App* command : {&run, &inspect}) {
    add(*command, "--device", "SELECTOR", options.device, "Such as cpu, gpu, vulkan:1 or auto");
  }
  for (CLI::App* command : {&run, &compare, &inspect}) add_compile_flags(*command, options);
  for (CLI::App* command : {&devices, &run, &compare, &inspect, &config, &cache}) {
    add(*command, "--config", "FILE", options.config, "Read the settings from this file");
  }
  for (CLI::App* command : app.get_subcommands({})) add_general_flags(*command, options);
  app.footer(general_examples);
  devices.footer(devices_examples);
  run.footer(run_examples);
  compare.footer(compare_examples);
  inspect.footer(inspect_examples);
  conform.footer(conform_examples);
  config.footer(config_examples);
  cache.footer(cache_examples);

  // `heddle help run` is `heddle run --help`.
  std::vector<const char*> words(argv, argv + argc);
  if (argc > 1 && words[1] == std::string_view("help")) {
    if (argc == 2 || words[2][0] == '-' || words[2] == std::string_view("help")) return app.help();
    const auto is_named = [&](CLI::App* each) { return each->get_name() == words[2]; };
    if (app.get_subcommands(is_named).empty()) {
      throw UsageError("'{}' is not a command; {}", words[2], commands);
    }
    words = {words[0], words[2], "--help"};
  }

  try {
    app.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return text.str();
  } catch (const CLI::ExtrasError&) {
    // The words after the first stray one are most often its values.
    const std::string stray = app.remaining(true).at(0);
    if (app.get_subcommands().empty() || stray == argv[1]) {
      throw UsageError("'{}' is not a command; {}", stray, commands);
    }
    throw UsageError("'{}' was not expected; see heddle {} --help", stray,
                     app.get_subcommands().front()->get_name());
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}; see --help", error.what());
  }
  if (!chosen) throw UsageError("{}; see --help", commands);
  return chosen(options);
}

}  // namespace heddle::cli
