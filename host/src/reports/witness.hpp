#pragma once

#include <heddle/abi/reports.h>
#include <heddle/grid.hpp>

#include "reports/printer.hpp"

namespace heddle::detail {

/// What it takes to make sense of a kernel's reports and text.
struct Reporting {
  Printer* printer = nullptr;
  Dim3 workgroup_size;
  /// Empty unless it is a lambda kernel, whose text is then in the code of lambda/text_code.hpp.
  std::string call_site;
};

/// Hears one launch, in however many parts it runs: it keeps the reports and passes the text on.
/// Safe to use from any thread.
class Witness {
 public:
  /// `kernel` must outlive it.
  explicit Witness(const Reporting& kernel) : kernel_(kernel) {}

  [[nodiscard]] heddle_reporter reporter() noexcept { return {this, take_report, take_text}; }

  [[nodiscard]] bool has_reports();

  /// Adds its reports to those of a failure, and their messages to its message.
  void testify(std::vector<Report>& reports, std::string& message);

 private:
  static void take_report(void* context, const heddle_report* report) noexcept;
  static void take_text(void* context, heddle_string text) noexcept;

  const Reporting& kernel_;
  std::mutex mutex_;
  std::vector<Report> reports_;
  /// Counts those that were not kept too.
  std::uint64_t heard_ = 0;
  /// The start of a line that a lambda kernel prints in pieces.
  std::string unfinished_line_;
};

}  // namespace heddle::detail
