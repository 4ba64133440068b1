#include "bench/heddle_trial.hpp"
#include "bench/workloads/catalogue.hpp"
#include "kernels/checking/checked.hpp"

namespace heddle::test {
namespace {

auto is(ReportKind kind) { return testing::Property(&Report::kind, kind); }

class CheckedBenchmark : public Checked {
 protected:
  [[nodiscard]] Kernel checked(const KernelDefinition& definition) const {
    return device.compile(
        definition, KernelConfiguration().set_check(Check::on).set_optimisation(Optimisation::o1));
  }
};

INSTANTIATE_TEST_SUITE_P(On, CheckedBenchmark, testing::Values(checking_targets().at(0)),
                         testing::PrintToStringParamName());

TEST_P(CheckedBenchmark, KernelsGiveRightResultsAndNoReport) {
  for (const bench::CatalogueEntry& entry : bench::every_kernel()) {
    const Kernel kernel = checked(bench::kernel_definition(entry.kernel));
    for (const std::uint32_t size : entry.test_sizes) {
      const bench::Workload workload = entry.make(size);
      const bench::WorkloadArguments arguments(runtime, workload);
      const auto reports = reports_of(kernel.launch(groups(workload.groups), arguments.all));
      // These two have no guard, so they do run past the end of a part workgroup.
      if ((entry.kernel == "nbody" || entry.kernel == "scan") && size % 256 != 0) {
        EXPECT_THAT(reports, testing::Contains(is(ReportKind::out_of_bounds)));
        EXPECT_THAT(reports, testing::Each(is(ReportKind::out_of_bounds)));
      } else if (reports.empty()) {
        EXPECT_EQ(workload.find_fault(arguments.output.read()), std::nullopt) << entry.kernel;
      } else {
        ADD_FAILURE() << reports[0].message();
      }
    }
  }
}

TEST_P(CheckedBenchmark, RemovingAnyBarrierIsARace) {
  constexpr std::string_view barrier = "barrier()";
  int removed = 0;
  for (const bench::CatalogueEntry& entry : bench::every_kernel()) {
    const std::string source = bench::kernel_definition(entry.kernel).source();
    for (std::size_t at = 0; (at = source.find(barrier, at)) != std::string::npos; ++at) {
      const bench::Workload workload = entry.make(entry.test_sizes.back());
      const Kernel kernel =
          checked({std::string(entry.kernel), std::string(source).erase(at, barrier.size())});
      EXPECT_THAT(reports_of(kernel.launch(groups(workload.groups),
                                           bench::WorkloadArguments(runtime, workload).all)),
                  testing::Contains(is(ReportKind::race)))
          << entry.kernel << " before " << source.substr(at + barrier.size(), 60);
      ++removed;
    }
  }
  EXPECT_GE(removed, 30);
}

}  // namespace
}  // namespace heddle::test
