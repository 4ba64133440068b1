// Printing, assertions and reports in lambda kernels.
#include <heddle/algorithms.hpp>

#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

using testing::HasSubstr;

class LambdaPrint : public testing::Test {
 protected:
  void SetUp() override {
    if (!runtime.select("cpu").device) GTEST_SKIP() << "only the CPU backend prints";
  }

  template <class Body>
  Event run(int count, const Body& body) {
    return parallel_for(runtime.device("cpu"), {0, count}, buffer, body);
  }

  template <class Body>
  std::string output_of(int count, const Body& body) {
    run(count, body).wait();
    return std::exchange(printed, {});
  }

  static std::vector<Report> reports_of(const Event& event) {
    try {
      event.wait();
    } catch (const Error& error) {
      return error.reports();
    }
    return {};
  }

  static std::string place(int line) { return "print_test.cpp:" + std::to_string(line); }

  std::string printed;
  Runtime runtime{RuntimeOptions()
                      .set_isolated()
                      .add_plugin_path(HEDDLE_PLUGIN_FOLDER)
                      .set_print_sink([this](std::string_view text) { printed += text; })};
  Buffer<int> buffer = runtime.buffer<int>(4);
};

TEST_F(LambdaPrint, ItShowsEveryKindOfValue) {
  const auto body = [](auto i, auto) {
    print("{} {} {} {}", cast<std::int8_t>(i - 3), cast<std::uint16_t>(i - 1),
          cast<unsigned>(i - 1), cast<std::int64_t>(i - 1) << 40);
    print("{} {:.3f} {:.1e} {}", i + 0.5F, i + 2.0, i + 1500.0F, cast<Half>(i + 0.25F));
    print("[{:#x}] [{:4}] [{:<4}] [{:+04d}]", i + 255, i, i, i + 7);
    print("{} {} {:d} {{{}}} {} {}", i == 0, false, i == 0, "text", 7, std::string("%d"));
    print("{} {:.1f} {}", vec<int>(i, 1), vec<float>(i, 1, 2), std::array{1, 0});
  };
  EXPECT_EQ(output_of(1, body),
            "-3 65535 4294967295 -1099511627776\n"
            "0.5 2.000 1.5e+03 0.25\n"
            "[0xff] [   0] [0   ] [+007]\n"
            "true false 1 {text} 7 %d\n"
            "(0, 1) (0.0, 1.0, 2.0) [1, 0]\n");
}

TEST_F(LambdaPrint, TextStaysTextAndIsPartOfTheKernelsKey) {
  using namespace std::string_literals;
  std::string long_text;
  for (int i = 0; i < 700; ++i) long_text += "é%\\\"";
  for (const std::string& text : {"\"); /* // \\ %s %n 100% `41 `?1\t\r\n#error café \0 `"s,
                                  "heddle_assert: no"s, "heddle_assert: NO"s, long_text}) {
    EXPECT_EQ(output_of(2, [&](auto i, auto) { print(text + "{}", i); }),
              text + "0\n" + text + "1\n");
  }
}

TEST_F(LambdaPrint, ItKeepsItsPlaceAmongEffectsAndBranches) {
  const auto body = [](auto i, auto a) {
    const auto before = a[i] + 1;
    print("{}: {}", i, a[i]);
    a[i] = 10;
    for_(0, 2, [&](auto k) { if_(k == i, [&] { print("pass {}: {} {}", k, before, a[i]); }); });
    if_(i == 0, return_);
    print("");
  };
  EXPECT_EQ(output_of(2, body), "0: 0\npass 0: 1 10\n1: 0\npass 1: 1 10\n\n");
}

TEST_F(LambdaPrint, AFormatThatDoesNotSuitItsValuesIsAnError) {
  const std::pair<const char*, const char*> cases[] = {
      {"{} {}", "has 2 placeholders, and is given 1 value"},
      {"%d", "has 0 placeholders"},
      {"{", "lone brace"},
      {"{} }", "lone brace"},
      {"{:.2f}", "value 1 as {:.2f}"},
      {"{0}", "value 1 as {0}"},
      {"{:100}", "value 1 as {:100}"}};
  for (const auto& each : cases) {
    expect_error(ErrorCode::invalid_argument, {"print_test.cpp:", each.second},
                 [&] { run(1, [&](auto i, auto) { print(each.first, i); }); });
  }
}

TEST_F(LambdaPrint, AFalseAssertionFailsAnUncheckedLaunchAndNamesItsLine) {
  const int line = __LINE__;
  const auto body = [](auto i, auto) {
    HEDDLE_ASSERT(i % 4 < 3 && i >= 0);
    assert_that(i != 3, "é {}", i);
    assert_that(i != 3, std::string(5000, 'x'));
    assert_that(i < 100);
  };
  run(3, body).wait();
  const std::vector<Report> reports = reports_of(run(8, body));
  ASSERT_EQ(reports.size(), 3U);
  EXPECT_EQ(reports[0].kind(), ReportKind::assertion);
  EXPECT_EQ(reports[0].count(), 2U);
  EXPECT_EQ(reports[0].summary(), "assertion failed: " + place(line + 2) + ": i % 4 < 3 && i >= 0");
  EXPECT_EQ(reports[1].summary(), "assertion failed: " + place(line + 3) + ": é 3");
  EXPECT_THAT(reports[2].summary(), testing::EndsWith("xx..."));
}

TEST_F(LambdaPrint, ACheckedLambdasReportNamesItsCallAndItsGlsl) {
  std::string glsl;
  const int line = __LINE__ + 1;
  Loop loop(runtime.device("cpu"));
  loop.set_name("shift").set_source_sink([&](std::string_view source) { glsl = source; });
  const auto body = [](auto i, auto a) { a[i + 1] = i; };
  parallel_for(loop, {0, 4}, buffer, body).wait();
  const auto reports = reports_of(parallel_for(loop.set_check(), {0, 4}, buffer, body));
  ASSERT_EQ(reports.size(), 1U);
  EXPECT_EQ(reports[0].kind(), ReportKind::out_of_bounds);
  EXPECT_THAT(reports[0].call_site(), testing::EndsWith(place(line)));
  const ReportSite& site = reports[0].sites().at(0);
  EXPECT_EQ(site.global()[0], 3U);
  EXPECT_THAT(site.text(), testing::StartsWith("b0["));
  EXPECT_EQ(site.line(), 1 + std::ranges::count(glsl.substr(0, glsl.find(site.text())), '\n'));
  EXPECT_THAT(reports[0].message(), HasSubstr(place(line) + ": out of bounds"));
  EXPECT_THAT(reports[0].message(),
              HasSubstr("generated GLSL line " + std::to_string(site.line())));

  const auto ones = runtime.buffer(std::vector{1, 1, 1});
  const auto term = [](auto i, auto a) { return a[i]; };
  EXPECT_EQ(transform_reduce(loop, {0, 3}, sum, ones, term), 3);
  expect_error(ErrorCode::kernel_failed, {"out of bounds", place(line)},
               [&] { std::ignore = transform_reduce(loop, {0, 4}, sum, ones, term); });
}

HEDDLE_ON_EVERY_TARGET(LambdaAssertions);

TEST_P(LambdaAssertions, EveryDeviceTakesThem) {
  const auto values = runtime.buffer<int>(3);
  parallel_for(device, {0, 3}, values, [](auto i, auto a) {
    HEDDLE_ASSERT(i < a.size());
    if_(i > 5, [&] { print("{} {}", i, vec<float>(i, 1)); });
    a[i] = i;
  });
  EXPECT_THAT(values.read(), testing::ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace heddle::test
