// The benchmark's kernels against their plain C++ references.
#include "bench/heddle_trial.hpp"
#include "bench/workloads/catalogue.hpp"
#include "kernels/on_target.hpp"

namespace heddle::test {
namespace {

using bench::CatalogueEntry;

class BenchmarkKernels : public OnTarget {
 protected:
  void check(const CatalogueEntry& entry, const KernelConfiguration& configuration = {}) {
    const std::string_view name = entry.kernel;
    const Kernel kernel = device.compile(bench::kernel_definition(name), configuration);
    if (GetParam().is_cpu()) {
      EXPECT_THAT(kernel.plan(), testing::Contains(testing::Pair("strategy", GetParam().value)));
    }
    for (const std::uint32_t size : entry.test_sizes) {
      const bench::Workload workload = entry.make(size);
      const auto trial = bench::heddle_trial(runtime, kernel, workload);
      trial->run();
      const auto fault = workload.find_fault(trial->output());
      EXPECT_FALSE(fault) << name << " at " << workload.size << ": " << *fault;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(On, BenchmarkKernels, testing::ValuesIn(targets()),
                         testing::PrintToStringParamName());

TEST_P(BenchmarkKernels, MatchPlainLoopsAtWholeAndPartWorkgroups) {
  for (const CatalogueEntry& entry : bench::catalogue()) {
    EXPECT_NO_THROW(check(entry)) << entry.kernel;
  }
}

TEST_P(BenchmarkKernels, ThoseInOtherStylesMatchPlainLoopsToo) {
  for (const auto entries : {bench::style_catalogue(), bench::untuned_catalogue()}) {
    for (const CatalogueEntry& entry : entries) EXPECT_NO_THROW(check(entry)) << entry.kernel;
  }
}

TEST_P(BenchmarkKernels, MatchPlainLoopsWithoutOptimisation) {
  for (const CatalogueEntry& entry : bench::catalogue()) {
    EXPECT_NO_THROW(check(entry, KernelConfiguration().set_optimisation(Optimisation::none)))
        << entry.kernel;
  }
}

TEST_P(BenchmarkKernels, ScanIsRightAtEverySubgroupSize) {
  ASSERT_FALSE(device.info().subgroup_sizes.empty());
  for (const std::uint32_t size : device.info().subgroup_sizes) {
    SCOPED_TRACE(size);
    check(*std::ranges::find(bench::catalogue(), "scan", &CatalogueEntry::kernel),
          KernelConfiguration().set_subgroup_size(size));
  }
}

}  // namespace
}  // namespace heddle::test
