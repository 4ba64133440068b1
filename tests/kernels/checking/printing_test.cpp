#include <utility>

#include "kernels/checking/checked.hpp"

namespace heddle::test {
namespace {

HEDDLE_ON_CHECKING_TARGETS(Printing);

TEST_P(Printing, ComesInTheOrderOfInvocationsAcrossBarriersAndThreads) {
  reports_of(R"(void main() {
                  for (uint k = 0; k < x[2]; ++k) {
                    if (id % 31 == 0) debugPrintfEXT("%u.%u", i, k);
                    barrier();
                  }
                })",
             Check::off, {300, 1, 1});
  std::string expected;
  for (int i = 0; i < 300 * 64; ++i) {
    if (i % 64 % 31 == 0) expected += std::to_string(i) + ".0\n" + std::to_string(i) + ".1\n";
  }
  EXPECT_EQ(printed, expected);
}

TEST_P(Printing, FormatsAsCDoesAndLeavesTheRestAsText) {
  reports_of(R"(layout(local_size_x = 1) in;
    void main() {
      debugPrintfEXT("%d %u %5d|%-5d|%05d %+d %x %#X %#o %.3d %i%%\n", -1, -1, 42, 42, -42, 7, 255, 255, 8, 5, true);
      debugPrintfEXT("%f %.2f %8.3e %G %g %08.2f %.1a %f", 1.5, -0.125, 12345.678, 1e-10, 100000.0, -3.14159, 1.5, 1.0 / x[0]);
      debugPrintfEXT("%v3f|%v2u|%lu %ld %lx %.17g %f %d", vec3(1, 2, 3), uvec2(4, 5), ~0ul, -5l, 1ul << 40, 0.1lf, 0.5hf, int8_t(-3));
      debugPrintfEXT("%s %n {} %d %f %d %", 2.5, 3);
      debugPrintfEXT("%999999999999d", 1);
    })",
             Check::off, {1, 1, 1});
  EXPECT_EQ(printed,
            "-1 4294967295    42|42   |-0042 +7 ff 0XFF 010 005 1%\n"
            "1.500000 -0.12 1.235e+04 1E-10 100000 -0003.14 0x1.8p+0 inf\n"
            "1.000000, 2.000000, 3.000000|4, 5|18446744073709551615 -5 10000000000 "
            "0.10000000000000001 0.500000 -3\n"
            "%s %n {} 2.5 3.000000 %d %\n" +
                std::string(255, ' ') + "1\n");
}

TEST_P(Printing, TextThatIsNotAsciiSurvivesInFormatsFileNamesAndLines) {
  // glslang spoils different bytes, and for some the terminator, as the text moves along a word.
  for (std::string space; space.size() < 4; space += ' ') {
    const std::string line = "y[i + 1] = 1; //" + space + " né";
    const std::string source = "void main() {\n#line 7 \"" + space + "dé\"\n" + R"(
      if (i == 0) { debugPrintfEXT("é1 \"π\"\t%u é", i); debugPrintfEXT("é2 \"π\"\t%u é", i); } // é
      )" + line + "\n} //" + space +
                               "é";
    const auto reports = reports_of(source);
    EXPECT_EQ(std::exchange(printed, {}), "é1 \"π\"\t0 é\né2 \"π\"\t0 é\n");
    ASSERT_EQ(reports.size(), 1U);
    const ReportSite& site = reports[0].sites()[0];
    EXPECT_EQ(std::tuple(site.file(), site.line(), site.text()), std::tuple(space + "dé", 9, line));
  }
}

TEST_P(Printing, KeepsOnlyTheFirstMebibyte) {
  reports_of(R"(void main() { debugPrintfEXT("%127u", i); })", Check::off, {200, 1, 1});
  EXPECT_THAT(printed, testing::EndsWith(" 8191\n[4608 more messages were dropped: a launch prints "
                                         "at most 1048576 bytes]\n"));
  EXPECT_EQ(printed.find('['), 1U << 20);
}

TEST_P(Printing, AnAssertionFailsAnUncheckedLaunchAndWhatWasPrintedSurvives) {
  const Report report = only_report(ReportKind::assertion, R"(void main() {
    if (i == 0) debugPrintfEXT("started");
    if (x[i] > 249) debugPrintfEXT("heddle_assert: x is %u", x[i]); // !
  })",
                                    Check::off);
  EXPECT_EQ(std::tuple(report.summary(), report.count()),
            std::tuple("assertion failed: x is 250", 6));
  EXPECT_EQ(printed, "started\n");
}

}  // namespace
}  // namespace heddle::test
