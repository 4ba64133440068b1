#include <cstring>

#include "rig.hpp"
#include "spy.hpp"

namespace heddle::vulkan {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class IndirectDispatches : public Rig {
 protected:
  /// A kernel that counts its workgroups in y[0], and leaves the grid in y[1] to y[3].
  sdk::Kernel* census(const std::string& more = "") {
    return kernel(shader("",
                         "if (atomicAdd(y[0], 1) == 0) for (uint k = 0; k < 3; ++k) "
                         "y[1 + k] = gl_NumWorkGroups[k];" +
                             more));
  }

  /// `slots` must outlive it.
  sdk::Dispatch indirect(sdk::Kernel* launched, const std::vector<sdk::Slot>& slots,
                         sdk::Buffer* counts, std::uint64_t offset = 0) {
    return {
        .kernel = launched, .slots = slots, .indirect = sdk::IndirectCounts{counts, offset, used}};
  }

  sdk::Dim3 used{};
};

TEST_F(IndirectDispatches, RunTheGridThatAnEarlierKernelWroteAtAnyWord) {
  sdk::Kernel* counter = census();
  sdk::Kernel* write = kernel(shader("layout(push_constant) uniform P { uint at; };",
                                     "y[at] = 1 + at; y[at + 1] = 2; y[at + 2] = 3;"));
  for (const std::uint32_t at : {0, 1, 3, 6, 67}) {
    const std::vector<sdk::Slot> counts{zeros(at + 3)};
    const std::vector<sdk::Slot> result{zeros(4)};
    const Values scalars{at};
    run({dispatch(write, counts, scalars),
         indirect(counter, result, counts[0].buffer, 4 * std::uint64_t{at})});
    EXPECT_THAT(read(result[0]), ElementsAre(6 * (1 + at), 1 + at, 2, 3));
    EXPECT_THAT(used, ElementsAre(1 + at, 2, 3));
  }
}

TEST_F(IndirectDispatches, TakeCountsFromAFillOrFromHostMemory) {
  sdk::Kernel* counter = census();
  const std::vector<sdk::Slot> result{zeros(4)};
  sdk::Buffer* filled = allocate(12);
  sdk::Buffer* mapped = allocate(12, HEDDLE_MEMORY_UPLOAD);
  std::memcpy(mapped->host_pointer(), Values{5, 1, 1}.data(), 12);
  run({sdk::Fill{filled, 0, 12, 2}, indirect(counter, result, filled), sdk::Fill{filled, 0, 12, 3},
       indirect(counter, result, filled), indirect(counter, result, mapped)});
  EXPECT_THAT(read(result[0]), ElementsAre(8 + 27 + 5, 2, 2, 2));
}

TEST_F(IndirectDispatches, AKernelMayWriteItsOwnCountsForTheNextLaunch) {
  // With no push descriptors, and over several submissions, so that transient memory is used again.
  adapter.properties.push_descriptor.maxPushDescriptors = 0;
  const std::vector<sdk::Slot> counts{upload({1, 1, 1})};
  const sdk::Dispatch doubling =
      indirect(kernel(shader("", "atomicAdd(y[0], 1);")), counts, counts[0].buffer);
  for (int i = 0; i < 6; ++i) submit({doubling, doubling});
  EXPECT_THAT(read(counts[0]), ElementsAre(4096, 1, 1));
  EXPECT_THAT(used, ElementsAre(2048, 1, 1));
}

TEST_F(IndirectDispatches, TheGridIsRightInTheVariantThatIsToldItsLengths) {
  adapter.properties.robustness.robustStorageBufferAccessSizeAlignment = 4;
  const sdk::Slot whole = zeros(6);
  const std::vector<sdk::Slot> odd{{whole.buffer, 0, 22}};
  run({indirect(census("y[4] = y.length();"), odd, upload({2, 3, 4}).buffer)});
  EXPECT_THAT(read(whole), ElementsAre(24, 2, 3, 4, 5, 0));
}

TEST_F(IndirectDispatches, ACountOfZeroRunsNothingAndSucceedsWhateverTheOthers) {
  sdk::Kernel* counter = census();
  const std::vector<sdk::Slot> result{zeros(4)};
  for (const Values& counts : {Values{0, 1, 1}, Values{7, 0, 7}, Values{~0U, ~0U, 0}}) {
    run({indirect(counter, result, upload(counts).buffer)});
    EXPECT_THAT(used, testing::ElementsAreArray(counts));
  }
  EXPECT_EQ(read(result[0]), Values(4));
}

TEST_F(IndirectDispatches, ACountPastTheLimitRunsNothingAndFailsItsCommandAlone) {
  const sdk::Dim3 limit{4, 5, 6};
  std::ranges::copy(limit, adapter.properties.core.limits.maxComputeWorkGroupCount);
  sdk::Kernel* counter = census();
  sdk::Buffer* largest = upload({4, 5, 6}).buffer;
  const std::pair<Values, const char*> cases[] = {
      {{5, 1, 1}, "5 x 1 x 1"}, {{1, 6, 1}, "1 x 6 x 1"}, {{1, 1, ~0U}, "1 x 1 x 4294967295"}};
  for (const auto& [counts, text] : cases) {
    const std::vector<sdk::Slot> refused{zeros(4)};
    const std::vector<sdk::Slot> allowed{zeros(4)};
    sdk::Dispatch later = indirect(counter, allowed, largest);
    later.indirect->used = {};
    std::array<heddle_interval, 2> intervals{};
    queue().wait(submit({indirect(counter, refused, upload(counts).buffer), later}, intervals),
                 std::nullopt);
    EXPECT_THAT(completions(), ElementsAre(Values{HEDDLE_STATUS_LIMIT_EXCEEDED, HEDDLE_STATUS_OK}));
    EXPECT_THAT(reason(), AllOf(HasSubstr(text), HasSubstr("4 x 5 x 6")));
    EXPECT_THAT(used, testing::ElementsAreArray(counts));
    EXPECT_EQ(intervals[0].end_ns, 0U);
    EXPECT_NE(intervals[1].end_ns, 0U);
    EXPECT_EQ(read(refused[0]), Values(4));
    EXPECT_THAT(read(allowed[0]), ElementsAre(120, 4, 5, 6));
    EXPECT_EQ(reason(), "");
  }
}

TEST_F(IndirectDispatches, ValidationWouldReportAnIndirectReadWithNoBarrier) {
  std::atomic<VkResult> veto = VK_SUCCESS;
  const Spy<&DeviceFunctions::CmdPipelineBarrier> barriers(device(), [&] { return veto.load(); });
  const std::vector<sdk::Slot> result{zeros(4)};
  const sdk::Dispatch command = indirect(census(), result, upload({1, 1, 1}).buffer);
  veto = VK_INCOMPLETE;
  run({command});
  EXPECT_THAT(host.take(HEDDLE_LOG_ERROR),
              AllOf(HasSubstr("vkCmdDispatchIndirect"), HasSubstr("READ-AFTER-WRITE")));
}

}  // namespace
}  // namespace heddle::vulkan
