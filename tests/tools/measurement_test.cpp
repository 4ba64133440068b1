// The benchmark's checks and arithmetic, with contenders whose answers the tests choose.
#include <cmath>

#include <gmock/gmock.h>

#include "bench/chart.hpp"
#include "bench/workloads/catalogue.hpp"
#include "timing.hpp"

namespace heddle::bench {
namespace {

using testing::HasSubstr;
using testing::Optional;

/// The workload's output with the lowest value allowed everywhere. It suits integer outputs.
Data lowest_answer(const Workload& workload) {
  Words words;
  for (const Interval& allowed : workload.expected) {
    words.push_back(static_cast<std::uint32_t>(allowed.low));
  }
  return {"", words};
}

Contender answering(const std::string& name, const Data& answer) {
  struct Fixed final : Trial {
    Data answer;
    void run() override {}
    std::vector<std::byte> output() override {
      return {answer.bytes().begin(), answer.bytes().end()};
    }
  };
  return {name, "", [answer](const Workload&) {
            auto trial = std::make_unique<Fixed>();
            trial->answer = answer;
            return trial;
          }};
}

std::vector<CatalogueEntry> all_kernels() {
  std::vector<CatalogueEntry> all;
  for (const auto entries : {catalogue(), style_catalogue(), untuned_catalogue()}) {
    all.insert(all.end(), entries.begin(), entries.end());
  }
  return all;
}

TEST(Workloads, AKernelThatDoesNothingIsCaught) {
  for (const CatalogueEntry& entry : all_kernels()) {
    for (const std::uint32_t size : entry.test_sizes) {
      const Workload workload = entry.make(size);
      EXPECT_EQ(workload.kernel, entry.kernel);
      EXPECT_THAT(workload.find_fault(workload.buffers.back().bytes()),
                  Optional(HasSubstr("wrong")))
          << entry.kernel << " at " << size;
    }
  }
}

TEST(Workloads, ToleranceIsUnderAThousandthOfTheResults) {
  for (const CatalogueEntry& entry : all_kernels()) {
    if (entry.kernel == "mandelbrot") continue;
    double width = 0, size = 0;
    for (const auto [low, high] : entry.make(entry.test_sizes[2]).expected) {
      width += (high - low) / 2;
      size += low == high ? 0 : std::abs(low + high) / 2;
    }
    EXPECT_LE(width, size / 1000) << entry.kernel;
  }
}

TEST(Workloads, AllButTwoPercentOfMandelbrotCountsMustBeExact) {
  const std::vector<Interval> counts = mandelbrot(256).expected;
  const auto doubtful = std::ranges::count_if(counts, [](Interval i) { return i.low != i.high; });
  EXPECT_LT(doubtful, 256 * 256 / 50);
}

TEST(Workloads, NanAndAWritePastTheEndAreFaults) {
  const Workload counting = monte_carlo(5);
  Data answer = lowest_answer(counting);
  EXPECT_EQ(counting.find_fault(answer.bytes()), std::nullopt);
  std::get<Words>(answer.values)[5] = 3;
  EXPECT_THAT(counting.find_fault(answer.bytes()),
              Optional(HasSubstr("hits[5] is 3, not unwritten")));

  const Data nans{"", Floats(4, NAN)};
  EXPECT_THAT(nbody(1).find_fault(nans.bytes()), Optional(HasSubstr("4 of 4")));
}

TEST(Measurement, OnlyARightAnswerIsTimed) {
  const Workload workload = histogram(100);
  const Contender contenders[] = {
      answering("right", lowest_answer(workload)),
      answering("wrong", workload.buffers.back()),
      {"broken", "",
       [](const Workload&) -> std::unique_ptr<Trial> { throw std::runtime_error("lost"); }},
      {"lacking", "", [](const Workload&) { return nullptr; }}};
  const Row row = measure(workload, contenders, {2, 3, 0});
  EXPECT_EQ(row.results[0].launches, 6U);
  EXPECT_THAT(row.results[1].fault, Optional(HasSubstr("bins[")));
  EXPECT_EQ(row.results[2].fault, "lost");
  EXPECT_FALSE(row.results[3].fault);
  for (int i = 1; i < 4; ++i) EXPECT_FALSE(row.results[i].median_ms || row.ratio(i));
}

TEST(Measurement, TheBetterOfSeveralIsTheFastestThatWasRight) {
  const Workload workload = histogram(100);
  const Contender contenders[] = {answering("a", lowest_answer(workload)),
                                  answering("b", lowest_answer(workload)),
                                  answering("wrong", workload.buffers.back()),
                                  {.name = "best", .best_of = {"a", "b", "wrong"}},
                                  {.name = "none", .best_of = {"wrong", "absent"}}};
  const std::vector<Result> results = measure(workload, contenders, {1, 3, 0}).results;
  EXPECT_EQ(results[3].median_ms, std::min(results[0].median_ms, results[1].median_ms));
  EXPECT_FALSE(results[4].median_ms || results[4].fault);
}

TEST(Measurement, TheMeanIsGeometricAndSaysWhenKernelsAreMissing) {
  const Report report{.contenders = {{"ours"}, {"theirs"}},
                      .rows = {{"a", "", {{1.0}, {2.0}}},
                               {"b", "", {{0.5}, {16.0}}},
                               {"c", "", {{1.0}, {.fault = "wrong"}}}}};
  EXPECT_DOUBLE_EQ(mean_ratio(report.rows, 1)->value, 8);
  EXPECT_THAT(table_foot(report),
              testing::EndsWith(" 8.00\nThe mean for theirs is over 2 of 3.\n"));
  EXPECT_THAT(table_row(report, report.rows[2]), HasSubstr("theirs: wrong"));
}

TEST(Measurement, TheChartHasABarFromOneToEachRatio) {
  const std::string chart =
      to_chart({.contenders = {{"ours"}, {"theirs"}},
                .rows = {{"ahead", "", {{1.0}, {4.0}}}, {"behind", "", {{1.0}, {0.5}}}}});
  // 1 is at 240, and each doubling takes 60.
  EXPECT_THAT(chart, testing::AllOf(HasSubstr("x='240.0' y='64' width='120.0'"),
                                    HasSubstr("x='180.0' y='82' width='60.0'"),
                                    HasSubstr(">behind<"), HasSubstr(">theirs<")));
}

TEST(Measurement, TheMedianOfAnEvenCountIsBetweenTheMiddleTwo) {
  EXPECT_EQ(timing::median({9, 1, 2}), 2);
  EXPECT_EQ(timing::median({9, 1, 2, 4}), 3);
}

}  // namespace
}  // namespace heddle::bench
