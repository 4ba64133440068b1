// What the command line asks for, and how that is put to the library.
#pragma once

#include <heddle/conformance/suite.hpp>
#include <heddle/runtime.hpp>

namespace heddle::cli {

using Words = std::vector<std::string>;

/// The flags, as they were typed. Each command reads those that it declares.
struct Options {
  std::optional<std::string> config;
  Words backend_options;
  bool verbose = false;
  bool json = false;

  std::string file;
  std::optional<std::string> device;
  std::optional<std::string> language;
  std::optional<std::string> entry;
  std::optional<std::string> block;
  std::optional<std::string> optimisation;
  std::optional<std::string> subgroup_size;
  std::optional<std::string> timeout;
  std::string check;
  bool check_nan = false;
  Words defines;
  Words include_paths;
  Words kernel_options;
  Words arguments;

  std::optional<std::string> groups;
  std::optional<std::string> threads;
  std::optional<std::string> shared_memory;
  std::optional<std::string> repeat;
  std::optional<std::string> seed;
  std::optional<std::string> trace;
  Words prints;
  Words saves;

  Words devices;
  std::optional<std::string> absolute_tolerance;
  std::optional<std::string> relative_tolerance;
  std::optional<std::string> ulp_tolerance;
  std::optional<std::string> places;
  bool exact = false;

  Words dumps;

  Words rules;
  std::optional<std::string> kernel_folder;

  std::string cache_action;
};

/// Splits NAME=VALUE at its first `=`. This and the rest throw UsageError, naming the flag.
std::pair<std::string, std::string> split_assignment(std::string_view flag, std::string_view text);

/// A whole number from `least` up.
std::uint32_t parse_count(std::string_view flag, const std::string& text, std::uint32_t least = 1);

/// The value of `--timeout`, which is above 0.
double parse_timeout(const std::string& text);

/// The value of `--backend-option`.
conformance::BackendOption parse_backend_option(const std::string& text);

/// Its log goes to standard error: from `least` up, or all of it with `--verbose`.
Runtime make_runtime(const Options& options, LogLevel least = LogLevel::warning,
                     PrintSink print = {});

KernelDefinition make_definition(const Options& options);
KernelConfiguration make_configuration(const Options& options);
Grid make_grid(const Options& options);

/// The one that `--device` names, or else the one that the settings give the kernel.
Device choose_device(const Runtime& runtime, const Options& options,
                     const KernelDefinition& definition);

/// Writes a line to standard error, after the command's name.
void tell(std::string_view message);

/// The same for each of its reports.
void tell_reports(const Error& error);

/// Writes to standard output, for a command that is about to fail.
void print_now(std::string_view text);

}  // namespace heddle::cli
