#include "reports/witness.hpp"

#include <fmt/core.h>

#include "api/internals.hpp"
#include "lambda/text_code.hpp"
#include "plugins/boundary.hpp"
#include "reports/report_data.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t most_reports = 100;
constexpr std::uint32_t most_report_sites = 8;
constexpr std::size_t longest_report_text = 4096;

std::string bounded_text(heddle_string text) {
  if (text.size <= longest_report_text) return from_abi(text);
  return std::string(text.data, longest_report_text) + "...";
}

ReportKind report_kind_of(heddle_report_kind kind) {
  switch (kind) {
    case HEDDLE_REPORT_OUT_OF_BOUNDS: return ReportKind::out_of_bounds;
    case HEDDLE_REPORT_RACE: return ReportKind::race;
    case HEDDLE_REPORT_UNINITIALISED: return ReportKind::uninitialised;
    case HEDDLE_REPORT_BARRIER: return ReportKind::barrier;
    case HEDDLE_REPORT_DIVISION_BY_ZERO: return ReportKind::division_by_zero;
    case HEDDLE_REPORT_NAN: return ReportKind::nan;
    case HEDDLE_REPORT_ASSERTION: return ReportKind::assertion;
    default: return ReportKind::other;
  }
}

ReportSite read_site(const heddle_report_site& given, Dim3 workgroup) {
  SiteData site{bounded_text(given.file), given.line, bounded_text(given.text),
                bounded_text(given.action)};
  const std::array<std::uint64_t, 3> size{workgroup.x, workgroup.y, workgroup.z};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    site.group[axis] = given.group[axis];
    site.local[axis] = given.local[axis];
    site.global[axis] = given.group[axis] * size[axis] + given.local[axis];
  }
  return Internals::make_site(std::move(site));
}

Report read_report(const heddle_report& given, const Reporting& kernel) {
  ReportData report{.kind = report_kind_of(given.kind),
                    .summary = bounded_text(given.summary),
                    .variable = bounded_text(given.variable),
                    .count = std::max<std::uint64_t>(given.count, 1),
                    .call_site = kernel.call_site};
  if (report.summary.empty()) report.summary = to_string(report.kind);
  if (!kernel.call_site.empty()) report.summary = decode_text(report.summary);
  if ((given.flags & HEDDLE_REPORT_HAS_INDEX) != 0) {
    report.index = given.index;
    report.length = given.length;
  }
  for (std::uint32_t i = 0; i < std::min(given.site_count, most_report_sites); ++i) {
    report.sites.push_back(read_site(read_growable(given.sites[i]), kernel.workgroup_size));
  }
  return Internals::make_report(std::move(report));
}

}  // namespace

bool Witness::has_reports() {
  const std::lock_guard lock(mutex_);
  return heard_ != 0;
}

void Witness::testify(std::vector<Report>& reports, std::string& message) {
  const std::lock_guard lock(mutex_);
  reports.insert(reports.end(), reports_.begin(), reports_.end());
  for (const Report& report : reports_) message.append("\n").append(report.message());
  if (heard_ > reports_.size()) message += fmt::format("\nand {} more", heard_ - reports_.size());
}

void Witness::take_report(void* context, const heddle_report* report) noexcept {
  Witness& self = *static_cast<Witness*>(context);
  const std::lock_guard lock(self.mutex_);
  if (++self.heard_ > most_reports) return;
  try {
    self.reports_.push_back(read_report(read_growable(report), self.kernel_));
  } catch (const std::bad_alloc&) {
    // It has been counted, so the launch still fails.
  }
}

void Witness::take_text(void* context, heddle_string text) noexcept {
  Witness& self = *static_cast<Witness*>(context);
  Printer& printer = *self.kernel_.printer;
  try {
    if (self.kernel_.call_site.empty()) return printer({text.data, text.size});
    const std::lock_guard lock(self.mutex_);
    const std::string all = self.unfinished_line_ + decode_text({text.data, text.size});
    const std::size_t whole_lines = all.rfind('\n') + 1;
    self.unfinished_line_ = all.substr(whole_lines);
    printer(std::string_view(all).substr(0, whole_lines));
  } catch (...) {
    // No exception can pass through the plugin.
  }
}

}  // namespace heddle::detail
