#include <fmt/core.h>

#include "api/internals.hpp"
#include "reports/report_data.hpp"

namespace heddle {
namespace {

/// With ": " after it, unless nothing is known.
std::string place_of(const ReportSite& site, bool generated) {
  if (site.line() == 0) return generated || site.file().empty() ? "" : site.file() + ": ";
  if (generated) return fmt::format("generated GLSL line {}: ", site.line());
  return site.file().empty() ? fmt::format("line {}: ", site.line())
                             : fmt::format("{}:{}: ", site.file(), site.line());
}

template <class T>
std::string coordinates(const std::array<T, 3>& id) {
  return fmt::format("({}, {}, {})", id[0], id[1], id[2]);
}

}  // namespace

struct ReportSite::Data : detail::SiteData {};
struct Report::Data : detail::ReportData {};

ReportSite detail::Internals::make_site(SiteData data) {
  ReportSite site;
  site.data_ = std::make_shared<ReportSite::Data>(ReportSite::Data{std::move(data)});
  return site;
}

Report detail::Internals::make_report(ReportData data) {
  Report report;
  report.data_ = std::make_shared<Report::Data>(Report::Data{std::move(data)});
  return report;
}

const std::string& ReportSite::file() const noexcept { return data_->file; }
std::uint32_t ReportSite::line() const noexcept { return data_->line; }
const std::string& ReportSite::text() const noexcept { return data_->text; }
const std::string& ReportSite::action() const noexcept { return data_->action; }
std::array<std::uint32_t, 3> ReportSite::group() const noexcept { return data_->group; }
std::array<std::uint32_t, 3> ReportSite::local() const noexcept { return data_->local; }
std::array<std::uint64_t, 3> ReportSite::global() const noexcept { return data_->global; }

ReportKind Report::kind() const noexcept { return data_->kind; }
const std::string& Report::summary() const noexcept { return data_->summary; }
const std::string& Report::variable() const noexcept { return data_->variable; }
std::uint64_t Report::count() const noexcept { return data_->count; }
std::optional<std::int64_t> Report::index() const noexcept { return data_->index; }
std::optional<std::uint64_t> Report::length() const noexcept { return data_->length; }
const std::vector<ReportSite>& Report::sites() const noexcept { return data_->sites; }
const std::string& Report::call_site() const noexcept { return data_->call_site; }

std::string Report::message() const {
  const bool generated = !call_site().empty();
  std::string result = generated         ? call_site() + ": "
                       : sites().empty() ? ""
                                         : place_of(sites().front(), false);
  result += summary();
  if (count() > 1) result += fmt::format(" ({} times)", count());
  for (const ReportSite& site : sites()) {
    result += fmt::format("\n  {}invocation {}, local {} of group {}", place_of(site, generated),
                          coordinates(site.global()), coordinates(site.local()),
                          coordinates(site.group()));
    if (!site.action().empty()) result += ", " + site.action();
    if (!site.text().empty()) result += "\n    " + site.text();
  }
  if (generated) {
    result +=
        "\n  Loop::set_source_sink gives this lambda's GLSL, in which its buffers are b0, b1 and "
        "so on";
  }
  return result;
}

Error::Error(ErrorCode code, const std::string& message, std::vector<Report> reports)
    : Error(code, message) {
  if (!reports.empty()) reports_ = std::make_shared<std::vector<Report>>(std::move(reports));
}

const std::vector<Report>& Error::reports() const noexcept {
  static const std::vector<Report> none;
  return reports_ ? *reports_ : none;
}

}  // namespace heddle
