// heddle-bench: times each kernel on Heddle's CPU device and on its peers, in one run.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <heddle/error.hpp>
#include <heddle/runtime.hpp>

#include "bench/chart.hpp"
#include "bench/suites.hpp"
#include "progress.hpp"

namespace heddle::bench {
namespace {

using Names = std::vector<std::string>;

struct Options {
  std::string suite = "kernels";
  Names kernels;
  Names contenders;
  ContenderSettings settings;
  Effort effort;
  bool small = false;
  bool json = false;
  std::string chart;
};

void declare(CLI::App& app, Options& options) {
  Names names;
  for (const Suite& suite : suites(1)) names.emplace_back(suite.name);

  app.add_option("--suite", options.suite, "What to compare")
      ->check(CLI::IsMember(names))
      ->capture_default_str();
  app.add_option("KERNEL", options.kernels, "Kernels to run; all of the suite's by default");
  app.add_option("--on", options.contenders, "Contenders, between commas; all by default")
      ->delimiter(',')
      ->allow_extra_args(false);
  app.add_option("--device", options.settings.device,
                 "Where Heddle runs, if the suite leaves it open");
  app.add_option("--isa", options.settings.isa, "The widest instruction set for cpu, such as avx2");
  app.add_option("--turns", options.effort.turns, "Turns that each contender takes on a kernel")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_flag("--small", options.small, "Small sizes and few launches, to check results quickly");
  app.add_flag("--json", options.json, "Print JSON, and the table on standard error");
  app.add_option("--chart", options.chart, "Draw the ratios in this SVG file");
  app.set_version_flag("--version", fmt::format("heddle-bench {}", version()));
  app.footer(R"(
Examples:
  heddle-bench
  heddle-bench saxpy matmul --on cpu,openmp --turns 5
  heddle-bench --suite vulkan --device gpu --json --chart vulkan.svg)");
}

bool wanted(const Names& names, std::string_view name) {
  return names.empty() || std::ranges::find(names, name) != names.end();
}

template <class Entry, class Name>
void check_names(const Names& names, const std::vector<Entry>& entries, Name Entry::* key) {
  for (const std::string& name : names) {
    if (std::ranges::count(entries, name, key) != 0) continue;
    std::string known;
    for (const Entry& entry : entries) known += fmt::format(" {}", entry.*key);
    throw Error(ErrorCode::invalid_argument, fmt::format("'{}' is not one of:{}", name, known));
  }
}

Report start_contenders(const Suite& suite, const Options& options) {
  Report report;
  for (const ContenderEntry& entry : suite.contenders) {
    if (!wanted(options.contenders, entry.name)) continue;
    try {
      report.contenders.push_back(entry.start(options.settings));
      report.contenders.back().name = entry.name;
    } catch (const Error& error) {
      // Every ratio is against the first, so it alone may not be absent.
      if (error.code() != ErrorCode::no_device || report.contenders.empty()) throw;
      report.skipped.emplace_back(entry.name, error.what());
    }
  }
  return report;
}

/// False if any result was wrong.
bool run(Options options) {
  std::FILE* table = options.json ? stderr : stdout;
  Progress progress;
  const auto show = [&](const std::string& text) {
    progress.clear();
    fmt::print(table, "{}", text);
    std::fflush(table);
  };
  if (options.small) options.effort.milliseconds_per_turn = 0;

  const unsigned cores = usable_cores();
  for (const char* variable : {"OMP_NUM_THREADS", "LP_NUM_THREADS", "POCL_MAX_PTHREAD_COUNT"}) {
    setenv(variable, std::to_string(cores).c_str(), 1);
  }
  const std::vector<Suite> all = suites(cores);
  const Suite& suite = *std::ranges::find(all, options.suite, &Suite::name);
  check_names(options.kernels, suite.entries, &CatalogueEntry::kernel);
  check_names(options.contenders, suite.contenders, &ContenderEntry::name);
  Report report = start_contenders(suite, options);
  show(table_head(report));
  bool right = true;
  std::vector<CatalogueEntry> entries = suite.entries;
  std::erase_if(entries, [&](const auto& entry) { return !wanted(options.kernels, entry.kernel); });
  for (const CatalogueEntry& entry : entries) {
    const auto starting = [&](const std::string& step) {
      progress.show(report.rows.size(), entries.size(), fmt::format("{}: {}", entry.kernel, step));
    };
    starting("making its data");
    const std::uint32_t size = options.small ? entry.test_sizes.back() : entry.benchmark_size;
    report.rows.push_back(measure(entry.make(size), report.contenders, options.effort, starting));
    show(table_row(report, report.rows.back()));
    for (const Result& result : report.rows.back().results) right = right && !result.fault;
  }
  show(table_foot(report));
  if (options.json) fmt::print("{}", to_json(report));
  if (!options.chart.empty() && !(std::ofstream(options.chart) << to_chart(report) << std::flush)) {
    throw Error(ErrorCode::invalid_argument, "cannot write " + options.chart);
  }
  return right;
}

}  // namespace
}  // namespace heddle::bench

int main(int argc, char** argv) {
  CLI::App app("Times kernels on Heddle's CPU device and its peers, and checks every result.",
               "heddle-bench");
  // As with Heddle's, no peer's cache is read or filled.
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  setenv("POCL_KERNEL_CACHE", "0", 1);
  heddle::bench::Options options;
  try {
    declare(app, options);
    app.parse(argc, argv);
    return run(options) ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const heddle::Error& error) {
    fmt::print(stderr, "heddle-bench: {}\n", error.what());
    return error.is_usage_error() ? 2 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "heddle-bench: {}\n", error.what());
    return 1;
  }
}
