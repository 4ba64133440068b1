#include "checker/findings.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "checker/format.hpp"

namespace heddle::cpu::checker {
namespace {

/// A part of a variable, as `particles[3].position` of `particles.position`.
struct Element {
  std::string text;
  std::string variable;
  /// The innermost.
  std::optional<sdk::Subscript> subscript;

  void add_name(const std::string& name) {
    const std::string dotted = variable.empty() || name.empty() ? name : '.' + name;
    text += dotted;
    variable += dotted;
  }
};

Element element_at_offset(const Probe& probe, std::uint64_t offset, std::uint64_t size) {
  Element element;
  for (const PathStep& step : probe.path) {
    if (!step.is_subscript) {
      element.add_name(step.name);
      offset -= step.bytes;
      size -= step.bytes;
    } else if (step.bytes != 0) {
      element.subscript = {static_cast<std::int64_t>(offset / step.bytes),
                           step.length != 0 ? step.length : size / step.bytes};
      element.text += fmt::format("[{}]", offset / step.bytes);
      offset %= step.bytes;
    }
  }
  return element;
}

Element element_at_indices(const Probe& probe, std::span<const std::uint64_t> values) {
  Element element;
  for (const PathStep& step : probe.path) {
    element.add_name(step.name);
    if (!step.is_subscript) continue;
    const auto index = static_cast<std::int64_t>(values[0]);
    element.subscript = {index, values.back()};
    element.text += step.is_signed ? fmt::format("[{}]", index) : fmt::format("[{}]", values[0]);
    values = values.subspan(1);
  }
  return element;
}

std::string_view verb_of(ProbeKind kind) {
  switch (kind) {
    case ProbeKind::read: return "reads";
    case ProbeKind::write: return "writes";
    case ProbeKind::atomic_load: return "atomically reads";
    case ProbeKind::atomic_store: return "atomically writes";
    default: return "atomically updates";
  }
}

sdk::Dim3 coordinates(std::uint64_t index, sdk::Dim3 size) {
  return {static_cast<std::uint32_t>(index % size[0]),
          static_cast<std::uint32_t>(index / size[0] % size[1]),
          static_cast<std::uint32_t>(index / size[0] / size[1])};
}

class ReportWriter {
 public:
  ReportWriter(const ProbeTable& table, sdk::Dim3 grid, sdk::Dim3 workgroup_size)
      : table_(table), grid_(grid), workgroup_size_(workgroup_size) {}

  [[nodiscard]] sdk::Report write(const Finding& finding) const {
    sdk::Report report{.kind = finding.kind, .count = finding.count};
    for (const Sighting& sighting : finding.example) {
      const SourceLine& line = table_.lines[probe_of(sighting).line];
      report.sites.push_back({.file = line.file,
                              .line = line.number,
                              .text = line.text,
                              .group = coordinates(sighting.by.group, grid_),
                              .local = coordinates(sighting.by.local, workgroup_size_)});
    }
    const Sighting& first = finding.example[0];
    if (is_access(probe_of(first).kind)) {
      describe_accesses(finding, report);
    } else if (finding.kind == HEDDLE_REPORT_OUT_OF_BOUNDS) {
      describe_bounds(first, report);
    } else {
      describe_other(first, report);
    }
    return report;
  }

 private:
  [[nodiscard]] const Probe& probe_of(const Sighting& sighting) const {
    return table_.probes[sighting.probe];
  }

  void describe_accesses(const Finding& finding, sdk::Report& report) const {
    Element element;
    for (std::size_t i = finding.example.size(); i-- != 0;) {
      const Sighting& sighting = finding.example[i];
      const Probe& probe = probe_of(sighting);
      element = element_at_offset(probe, sighting.values[0], sighting.values[1]);
      report.sites[i].action = fmt::format("{} {}", verb_of(probe.kind), element.text);
    }
    report.variable = element.variable;
    report.element = element.subscript;
    const std::string length =
        element.subscript ? fmt::format(" (length {})", element.subscript->length) : "";
    const Sighting& first = finding.example[0];
    if (finding.kind == HEDDLE_REPORT_UNINITIALISED) {
      report.summary = fmt::format("uninitialised read of shared {}{}", element.text, length);
    } else if (table_.memories[probe_of(first).memory].is_shared) {
      report.summary = fmt::format("race on shared {}{}", element.text, length);
    } else {
      const bool in_one_group = first.by.group == finding.example[1].by.group;
      report.summary = fmt::format("race on buffer {}{}, {}", element.text, length,
                                   in_one_group ? "within a workgroup" : "between workgroups");
    }
  }

  void describe_bounds(const Sighting& sighting, sdk::Report& report) const {
    const Probe& probe = probe_of(sighting);
    const std::vector<std::uint64_t>& values = sighting.values;
    Element element;
    if (probe.kind == ProbeKind::bad_index) {
      element = element_at_indices(probe, values);
      const std::size_t bracket = element.text.rfind('[');
      report.summary =
          fmt::format("out of bounds: index {} of {}, whose length is {}",
                      element.text.substr(bracket + 1, element.text.size() - bracket - 2),
                      element.text.substr(0, bracket), values.back());
    } else {
      for (const PathStep& step : probe.path) element.add_name(step.name);
      report.summary = fmt::format("out of bounds: {} at byte {} passes the end of its {} bytes",
                                   element.text, values[0], values[1]);
    }
    report.variable = element.variable;
    report.element = element.subscript;
    report.sites[0].action = fmt::format("{} {}", probe.text, element.text);
  }

  void describe_other(const Sighting& sighting, sdk::Report& report) const {
    const Probe& probe = probe_of(sighting);
    std::string& action = report.sites[0].action;
    switch (probe.kind) {
      case ProbeKind::arrive:
        report.summary = fmt::format("barrier reached by only {} of {} running invocations",
                                     sighting.values[0], sighting.values[1]);
        action = "reaches it";
        report.sites[1].action = "does not";
        break;
      case ProbeKind::division_by_zero:
        report.variable = probe.text;
        report.summary = "integer division by zero";
        action =
            fmt::format("divides by {}0", probe.text.empty() ? "" : probe.text + ", which is ");
        break;
      case ProbeKind::nan:
        report.summary = "first NaN produced";
        action = "makes NaN from numbers that are not NaN";
        break;
      default:
        report.summary = "assertion failed: ";
        report.summary += format_message(probe.text, probe.arguments, sighting.values);
        std::ranges::replace(report.summary, '\n', ' ');
        report.summary.erase(report.summary.find_last_not_of(": ") + 1);
        action = "fails it";
    }
  }

  const ProbeTable& table_;
  sdk::Dim3 grid_;
  sdk::Dim3 workgroup_size_;
};

using LineOfSite = std::pair<std::string, std::uint32_t>;

/// A read that comes too early for want of a barrier is a race, and not a second fault.
void drop_reads_that_race(std::vector<sdk::Report>& reports) {
  std::set<std::pair<std::string, LineOfSite>> racing;
  for (const sdk::Report& report : reports) {
    if (report.kind != HEDDLE_REPORT_RACE) continue;
    for (const sdk::ReportSite& site : report.sites) {
      racing.insert({report.variable, {site.file, site.line}});
    }
  }
  std::erase_if(reports, [&](const sdk::Report& report) {
    return report.kind == HEDDLE_REPORT_UNINITIALISED &&
           racing.contains({report.variable, {report.sites[0].file, report.sites[0].line}});
  });
}

}  // namespace

std::vector<sdk::Report> write_reports(std::vector<Finding> findings, const ProbeTable& table,
                                       sdk::Dim3 grid, sdk::Dim3 workgroup_size) {
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    return std::pair(finding.example[0].by.group, finding.serial);
  });
  const ReportWriter writer(table, grid, workgroup_size);
  std::vector<sdk::Report> reports;
  std::map<std::tuple<heddle_report_kind, std::string, std::set<LineOfSite>>, std::size_t> places;
  bool has_nan = false;
  for (const Finding& finding : findings) {
    sdk::Report report = writer.write(finding);
    std::set<LineOfSite> lines;
    for (const sdk::ReportSite& site : report.sites) lines.emplace(site.file, site.line);
    const std::tuple key(report.kind, report.variable, std::move(lines));
    if (const auto found = places.find(key); found != places.end()) {
      reports[found->second].count += report.count;
    } else if (report.kind != HEDDLE_REPORT_NAN || !std::exchange(has_nan, true)) {
      places.emplace(key, reports.size());
      reports.push_back(std::move(report));
    }
  }
  drop_reads_that_race(reports);
  return reports;
}

}  // namespace heddle::cpu::checker
