#include <heddle/sdk/plugin.hpp>
#include <heddle/sdk/reports.hpp>

namespace heddle::sdk {

void Reporter::report(const Report& report) const {
  if (reporter_.report == nullptr) return;
  std::vector<heddle_report_site> sites;
  std::vector<const heddle_report_site*> pointers;
  sites.reserve(report.sites.size());
  for (const ReportSite& site : report.sites) {
    sites.push_back({.struct_size = sizeof(heddle_report_site),
                     .line = site.line,
                     .file = detail::to_abi(site.file),
                     .text = detail::to_abi(site.text),
                     .action = detail::to_abi(site.action),
                     .group = {site.group[0], site.group[1], site.group[2]},
                     .local = {site.local[0], site.local[1], site.local[2]}});
    pointers.push_back(&sites.back());
  }
  const Subscript element = report.element.value_or(Subscript{});
  const heddle_report flat{.struct_size = sizeof(heddle_report),
                           .kind = report.kind,
                           .summary = detail::to_abi(report.summary),
                           .variable = detail::to_abi(report.variable),
                           .count = report.count,
                           .index = element.index,
                           .length = element.length,
                           .sites = pointers.data(),
                           .site_count = static_cast<std::uint32_t>(pointers.size()),
                           .flags = report.element ? std::uint32_t{HEDDLE_REPORT_HAS_INDEX} : 0};
  reporter_.report(reporter_.context, &flat);
}

void Reporter::print(std::string_view text) const {
  if (reporter_.print != nullptr) reporter_.print(reporter_.context, detail::to_abi(text));
}

}  // namespace heddle::sdk
