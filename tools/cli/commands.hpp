#pragma once

#include "cli/options.hpp"

namespace heddle::cli {

/// Does its work and gives all that goes to standard output, so a failure prints nothing there,
/// but for what a faulty launch, a comparison or a conformance run shows with `print_now`.
using Command = std::string (*)(const Options& options);

std::string list_devices(const Options& options);
std::string run_kernel(const Options& options);
std::string compare_devices(const Options& options);
std::string inspect_kernel(const Options& options);
std::string run_conformance(const Options& options);
std::string show_config(const Options& options);
std::string run_cache_action(const Options& options);

/// Reads the command line and runs the command that it names.
std::string run_command_line(int argc, const char* const* argv);

}  // namespace heddle::cli
