// Faults and printed text. <heddle/abi/reports.h> gives the meaning of each field.
#pragma once

#include <heddle/abi/reports.h>
#include <heddle/sdk/values.hpp>

namespace heddle::sdk {

/// One invocation at one line.
struct ReportSite {
  std::string file;
  std::uint32_t line = 0;
  std::string text;
  std::string action;
  Dim3 group{};
  Dim3 local{};
};

/// The element that a fault concerns, and the length of its array.
struct Subscript {
  std::int64_t index = 0;
  std::uint64_t length = 0;
};

/// All the repeats of one fault, described by one of them.
struct Report {
  heddle_report_kind kind = HEDDLE_REPORT_OTHER;
  std::string summary;
  std::string variable;
  std::uint64_t count = 1;
  std::optional<Subscript> element;
  std::vector<ReportSite> sites;
};

/// Passes a dispatch's reports and text to the host, or drops them if the host takes none.
class Reporter {
 public:
  /// Drops what it is given.
  Reporter() = default;
  /// The SDK makes these. A test of a queue may too.
  explicit Reporter(const heddle_reporter& reporter) : reporter_(reporter) {}

  /// Call these on any thread, one at a time, before the batch's completion. `text` is whole lines.
  void report(const Report& report) const;
  void print(std::string_view text) const;

 private:
  heddle_reporter reporter_{};
};

}  // namespace heddle::sdk
