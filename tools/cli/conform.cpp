#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/data/value.hpp"
#include "cli/host_rules.hpp"
#include "cli/reports.hpp"
#include "cli/usage_error.hpp"
#include "progress.hpp"

namespace heddle::cli {
namespace {

using conformance::Verdict;

/// All of them if none is named. The essential ones always run.
std::vector<conformance::Rule> choose_rules(const Words& names) {
  std::vector<conformance::Rule> rules = conformance::abi_rules();
  for (const conformance::Rule& rule : host_rules()) rules.push_back(rule);
  const auto names_rule = [](const std::string& name, const conformance::Rule& rule) {
    return name == rule.name || std::string_view(rule.name).starts_with(name + '.');
  };
  for (const std::string& name : names) {
    if (std::ranges::any_of(rules, [&](const auto& rule) { return names_rule(name, rule); }))
      continue;
    throw UsageError(
        "--rule: '{}' is neither a rule, such as queue.order, nor a group, such as queue", name);
  }
  std::erase_if(rules, [&](const conformance::Rule& rule) {
    return !names.empty() && rule.scope != conformance::Scope::essential &&
           std::ranges::none_of(names, [&](const auto& name) { return names_rule(name, rule); });
  });
  return rules;
}

std::string existing_path(const std::string& path, bool is_folder) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) throw UsageError("cannot read {}: {}", path, error.message());
  if (!(is_folder ? is_directory(status) : is_regular_file(status))) {
    throw UsageError("{} is not a {}", path, is_folder ? "folder" : "file");
  }
  // The loader would search for a bare name.
  return std::filesystem::absolute(path);
}

conformance::Plan make_plan(const Options& options) {
  conformance::Plan plan{existing_path(options.file, false), choose_rules(options.rules)};
  for (const std::string& text : options.backend_options) {
    plan.options.push_back(parse_backend_option(text));
  }
  if (options.device) plan.device = parse_count("--device", *options.device, 0);
  if (options.kernel_folder) plan.kernel_folder = existing_path(*options.kernel_folder, true);
  if (options.timeout) plan.timeout_seconds = parse_timeout(*options.timeout);
  return plan;
}

/// A plugin's text is any bytes, and must not pass for the report's own lines or move the cursor.
std::string indented(std::string_view label, std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return (byte < ' ' && byte != '\n') || byte == 127; }, ' ');
  std::string lines;
  for (const std::string& line : split(text, '\n')) {
    if (!line.empty()) lines += fmt::format("{:9}{}{}\n", "", label, line);
  }
  return lines;
}

std::string to_text(const ConformReport& report, bool verbose) {
  const conformance::Findings& findings = report.findings;
  std::string text = findings.backend;
  if (!findings.version.empty()) text += ' ' + findings.version;
  text += (text.empty() ? "" : ", from ") + report.plugin + '\n';
  std::optional<std::uint32_t> device;
  for (const conformance::Result& result : findings.results) {
    if (result.device != device) {
      device = result.device;
      text += fmt::format("\n{}:{}  {}\n", findings.backend, *device, findings.devices[*device]);
    }
    const bool failed = result.verdict == Verdict::failed;
    text += fmt::format("{:9}{}", failed ? "FAILED" : to_string(result.verdict), result.rule.name);
    if (result.verdict == Verdict::skipped) text += ": " + result.reason;
    if (!failed && !result.languages.empty()) {
      text += fmt::format(" ({})", fmt::join(result.languages, ", "));
    }
    text += '\n';
    if (failed || verbose) text += indented("rule: ", result.rule.statement);
    if (failed) text += indented("but: ", result.reason);
    if (failed || verbose) text += indented("| ", result.output);
  }
  return text + fmt::format("\n{} passed, {} failed, {} skipped\n", findings.count(Verdict::passed),
                            findings.count(Verdict::failed), findings.count(Verdict::skipped));
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  return verdict == Verdict::passed ? "passed" : verdict == Verdict::failed ? "failed" : "skipped";
}

std::string run_conformance(const Options& options) {
  const conformance::Plan plan = make_plan(options);
  ConformReport report{plan.plugin};
  try {
    Progress progress;
    report.findings = conformance::run(plan, [&](const auto& rule, auto done, auto total) {
      progress.show(done, total, rule.name);
    });
  } catch (const conformance::WrongPlan& error) {
    throw UsageError("{}", error.what());
  }
  std::string output = options.json ? to_json(report) : to_text(report, options.verbose);
  const std::size_t failures = report.findings.count(Verdict::failed);
  if (failures == 0) {
    if (report.findings.devices.empty()) tell("warning: the plugin has no device to try rules on");
    return output;
  }
  print_now(output);
  throw std::runtime_error(
      fmt::format("{} failed {} {}", options.file, failures, failures == 1 ? "rule" : "rules"));
}

}  // namespace heddle::cli
