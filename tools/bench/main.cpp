// heddle-bench: times each kernel on Heddle's CPU device and on its peers, in one run.
#include <algorithm>
#include <cstdio>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <heddle/error.hpp>

#include "bench/contenders.hpp"
#include "bench/report.hpp"
#include "bench/workloads/catalogue.hpp"

namespace heddle::bench {
namespace {

using Names = std::vector<std::string>;

struct Options {
  Names kernels;
  Names contenders;
  ContenderSettings settings;
  Effort effort;
  bool small = false;
  bool json = false;
};

void declare(CLI::App& app, Options& options) {
  Names kernels, contenders;
  for (const CatalogueEntry& entry : catalogue()) kernels.emplace_back(entry.kernel);
  for (const ContenderEntry& entry : known_contenders()) contenders.emplace_back(entry.name);

  app.add_option("KERNEL", options.kernels, "Kernels to run; all by default")
      ->check(CLI::IsMember(kernels));
  app.add_option("--on", options.contenders, "Contenders, between commas; all by default")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(contenders));
  app.add_option("--isa", options.settings.isa, "The widest instruction set for cpu, such as avx2");
  app.add_option("--turns", options.effort.turns, "Turns that each contender takes on a kernel")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_flag("--small", options.small, "Small sizes and few launches, to check results quickly");
  app.add_flag("--json", options.json, "Print JSON, and the table on standard error");
}

bool wanted(const Names& names, std::string_view name) {
  return names.empty() || std::ranges::find(names, name) != names.end();
}

Report start_contenders(const Options& options) {
  Report report;
  for (const ContenderEntry& entry : known_contenders()) {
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
  const auto show = [table](const std::string& text) {
    fmt::print(table, "{}", text);
    std::fflush(table);
  };
  if (options.small) options.effort.milliseconds_per_turn = 0;

  Report report = start_contenders(options);
  show(table_head(report));
  bool right = true;
  for (const CatalogueEntry& entry : catalogue()) {
    if (!wanted(options.kernels, entry.kernel)) continue;
    const std::uint32_t size = options.small ? entry.test_sizes.back() : entry.benchmark_size;
    report.rows.push_back(measure(entry.make(size), report.contenders, options.effort));
    show(table_row(report, report.rows.back()));
    for (const Result& result : report.rows.back().results) right = right && !result.fault;
  }
  show(table_foot(report));
  if (options.json) fmt::print("{}", to_json(report));
  return right;
}

}  // namespace
}  // namespace heddle::bench

int main(int argc, char** argv) {
  CLI::App app("Times kernels on Heddle's CPU device and its peers, and checks every result.",
               "heddle-bench");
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
  }
}
