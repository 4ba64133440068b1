// How reports and printed text get from a plugin, through the SDK, to the application.
#include "host/fixture.hpp"

namespace heddle::test {
namespace {

static_assert(std::is_nothrow_copy_constructible_v<Error>);

const sdk::Report planted_race{
    .kind = HEDDLE_REPORT_RACE,
    .summary = "race on tile[17]",
    .variable = "tile",
    .count = 2048,
    .element = sdk::Subscript{17, 64},
    .sites = {{"blur.comp", 21, "r = tile[id];", "reads tile[17]", {UINT32_MAX, 1, 0}, {3, 1, 0}},
              {}}};

class Reports : public HostTest {
 protected:
  Reports() {
    probe.reports = true;
    options.set_print_sink([this](std::string_view text) {
      printed += text;
      throw std::runtime_error("dropped");
    });
  }

  /// Prints its scalar, and makes that many reports.
  Kernel faulty(const char* device) {
    const auto body = [](const mock::Run& run) {
      run.dispatch.reporter.print(std::to_string(run.scalar()) + "\n");
      for (std::uint32_t i = 0; i < run.scalar(); ++i) run.dispatch.reporter.report(planted_race);
      if (run.scalar() != 0) throw sdk::Error(HEDDLE_STATUS_KERNEL_FAILED, "faulty");
    };
    return compile(device, set_source, body, KernelConfiguration().set_block({4, 2}));
  }

  static Error error_of(const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      return error;
    }
    return {ErrorCode::internal, "no error"};
  }

  static void expect_race(const std::function<void()>& action,
                          ErrorCode code = ErrorCode::kernel_failed) {
    const Error error = error_of(action);
    EXPECT_EQ(error.code(), code);
    ASSERT_EQ(error.reports().size(), 1U) << error.what();
    EXPECT_THAT(error.what(), HasSubstr("kernel 'sample' on mock:"));
    EXPECT_THAT(error.what(), testing::EndsWith(error.reports()[0].message()));
  }

  std::string printed;
};

TEST_F(Reports, EveryFieldArrivesAndTheMessageOmitsWhatIsUnknown) {
  const Error error = error_of([&] { faulty(cpu).launch(groups(1), {zeros(), 1}).wait(); });
  const Report& report = error.reports().at(0);
  EXPECT_EQ(to_string(report.kind()), "race");
  EXPECT_EQ(report.variable(), "tile");
  EXPECT_EQ(report.index(), 17);
  EXPECT_EQ(report.length(), 64U);
  EXPECT_EQ(report.message(),
            "blur.comp:21: race on tile[17] (2048 times)\n"
            "  blur.comp:21: invocation (17179869183, 3, 0), local (3, 1, 0) of group "
            "(4294967295, 1, 0), reads tile[17]\n"
            "    r = tile[id];\n"
            "  invocation (0, 0, 0), local (0, 0, 0) of group (0, 0, 0)");
  EXPECT_THAT(Error(ErrorCode::internal, "").reports(), IsEmpty());
}

TEST_F(Reports, TheyReachWhoeverLearnsOfTheFailure) {
  for (const char* device : {cpu, gpu}) {
    // Only one of the two reads group counts for itself.
    probe.indirect_dispatch = device == gpu;
    const Kernel kernel = faulty(device);
    const auto output = zeros();
    const auto derived = zeros();
    const Event event = kernel.launch(groups(1), {output, 1});
    expect_race([&] {
      event.then([](const std::optional<Error>& error) { throw Error(error.value()); }).wait();
    });
    expect_race([&] { std::ignore = output.read(); });
    mixer(second_gpu).launch(groups(1), {output, derived, 0});
    expect_race([&] { std::ignore = derived.read(); });
    kernel.launch(groups(1), {zeros(), 1});
    expect_race([&] { runtime().wait_idle(); });
    const auto counts = runtime().buffer(Words{1, 1, 1});
    expect_race([&] { kernel.launch_indirect(counts, {zeros(), 1}).wait(); });

    const Placeholder<std::uint32_t> faults(0);
    const Graph graph = runtime().record([&] {
      kernel.launch(groups(1), {output, 0});
      kernel.launch(groups(1), {output, faults});
    });
    for (int i = 0; i < 2; ++i) expect_race([&] { graph.launch({{faults, 1}}).wait(); });
    graph.launch().wait();
  }
}

TEST_F(Reports, ACancelledLaunchKeepsThoseMadeSoFar) {
  const Event event = setter(cpu, [this](const mock::Run& run) {
                        run.dispatch.reporter.report(planted_race);
                        gate.pass(run);
                      }).launch(groups(1), {zeros(), 0});
  await([&] { return gate.arrivals != 0; });
  event.cancel();
  expect_race([&] { event.wait(); }, ErrorCode::cancelled);
}

TEST_F(Reports, WhatAPluginSaysIsBoundedAndAlwaysFailsTheLaunch) {
  const Kernel kernel = setter(gpu, [](const mock::Run& run) {
    const sdk::Report huge{
        .kind = 99, .summary = std::string(100000, 'x'), .sites = std::vector<sdk::ReportSite>(50)};
    for (int i = 0; i < 130; ++i) run.dispatch.reporter.report(huge);
  });
  const Error error = error_of([&] { kernel.launch(groups(1), {zeros(), 0}).wait(); });
  EXPECT_EQ(error.code(), ErrorCode::kernel_failed);
  ASSERT_EQ(error.reports().size(), 100U);
  EXPECT_TRUE(std::string_view(error.what()).ends_with("\nand 30 more"));
  const Report& report = error.reports()[0];
  EXPECT_EQ(report.kind(), ReportKind::other);
  EXPECT_EQ(report.index(), std::nullopt);
  EXPECT_LT(report.summary().size(), 5000U);
  EXPECT_EQ(report.sites().size(), 8U);
}

TEST_F(Reports, TextArrivesBeforeTheLaunchIsDoneAndOnlyFromKernelsThatDeclareIt) {
  const Kernel kernel = faulty(gpu);
  kernel.launch(groups(1), {zeros(), 0});
  EXPECT_THROW(kernel.launch(groups(1), {zeros(), 2}).wait(), Error);
  EXPECT_EQ(printed, "0\n2\n");
  probe.reports = false;
  EXPECT_THAT(error_of([&] { faulty(cpu).launch(groups(1), {zeros(), 1}).wait(); }).reports(),
              IsEmpty());
  EXPECT_EQ(printed, "0\n2\n");
}

TEST_F(Reports, WithNoSinkTextGoesToStandardOutput) {
  options.set_print_sink({});
  const Kernel kernel = faulty(cpu);
  testing::internal::CaptureStdout();
  kernel.launch(groups(1), {zeros(), 0}).wait();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "0\n");
}

}  // namespace
}  // namespace heddle::test
