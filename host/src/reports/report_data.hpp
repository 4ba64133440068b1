// What a `Report` and its sites hold.
#pragma once

#include <heddle/report.hpp>

namespace heddle::detail {

struct SiteData {
  std::string file;
  std::uint32_t line = 0;
  std::string text;
  std::string action;
  std::array<std::uint32_t, 3> group{};
  std::array<std::uint32_t, 3> local{};
  std::array<std::uint64_t, 3> global{};
};

struct ReportData {
  ReportKind kind = ReportKind::other;
  std::string summary;
  std::string variable;
  std::uint64_t count = 1;
  std::optional<std::int64_t> index;
  std::optional<std::uint64_t> length;
  std::vector<ReportSite> sites;
  std::string call_site;
};

}  // namespace heddle::detail
