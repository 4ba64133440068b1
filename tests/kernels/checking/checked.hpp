#pragma once

#include <heddle/runtime.hpp>

#include "tools/expect_error.hpp"
#include "tools/targets.hpp"

namespace heddle::test {

/// The widest and the narrowest CPU strategy, whose vectors take the most different turns.
std::vector<Target> checking_targets();

/// Runs a kernel that is given without its `#version` line. It has `uint x[]`, which counts from 0,
/// and `uint y[]`, each 256 long, and unless it says otherwise four workgroups of 64. `id` is the
/// local index and `i` the global one.
class Checked : public testing::TestWithParam<Target> {
 protected:
  Checked();

  [[nodiscard]] KernelDefinition define(const std::string& source) const;
  std::vector<Report> reports_of(const std::string& source, Check check = Check::on,
                                 Dim3 group_count = {4, 1, 1});
  static std::vector<Report> reports_of(const Event& launch);

  /// The kernel must give one report, whose sites are the lines that end in "// !".
  Report only_report(ReportKind kind, const std::string& source, Check check = Check::on);
  void expect_clean(const std::string& source);

  std::string printed;
  Runtime runtime;
  Device device;
};

}  // namespace heddle::test

#define HEDDLE_ON_CHECKING_TARGETS(suite)                                                      \
  using suite = ::heddle::test::Checked;                                                       \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::ValuesIn(::heddle::test::checking_targets()), \
                           ::testing::PrintToStringParamName())
