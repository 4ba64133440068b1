#include "queue/barriers.hpp"

#include <random>

#include <gtest/gtest.h>

namespace heddle::vulkan {
namespace {

constexpr VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
constexpr VkPipelineStageFlags transfer = VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkPipelineStageFlags draw_indirect = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT;
constexpr VkAccessFlags counts_access = VK_ACCESS_INDIRECT_COMMAND_READ_BIT;
constexpr VkAccessFlags shader_access =
    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT;
constexpr VkAccessFlags transfer_access =
    VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;

const std::array<int, 3> buffers{};

Access reads(std::size_t buffer, std::uint64_t begin = 0, std::uint64_t end = 64) {
  return {&buffers[buffer], begin, end, false};
}

Access writes(std::size_t buffer, std::uint64_t begin = 0, std::uint64_t end = 64) {
  return {&buffers[buffer], begin, end, true};
}

class Barriers : public testing::Test {
 protected:
  std::optional<Barrier> dispatch(const std::vector<Access>& accesses) {
    return planner.before(Stage::compute, accesses);
  }
  std::optional<Barrier> copy(const std::vector<Access>& accesses) {
    return planner.before(Stage::transfer, accesses);
  }
  std::optional<Barrier> indirect(const Access& counts, const std::vector<Access>& accesses) {
    return planner.before_indirect(counts, accesses);
  }

  BarrierPlanner planner;
};

TEST_F(Barriers, IndependentCommandsGetNone) {
  EXPECT_FALSE(dispatch({reads(0), writes(1, 0, 32)}));
  EXPECT_FALSE(dispatch({reads(0), writes(1, 32, 64)}));
  EXPECT_FALSE(copy({reads(0), writes(2)}));
}

TEST_F(Barriers, OneSharedByteIsADependency) {
  EXPECT_FALSE(dispatch({writes(0, 0, 33)}));
  EXPECT_TRUE(dispatch({reads(0, 32, 64)}));
}

TEST_F(Barriers, EachOfAChainOfReadWriteDispatchesWaitsForTheLast) {
  EXPECT_FALSE(dispatch({writes(0)}));
  for (int i = 0; i < 3; ++i) {
    EXPECT_EQ(dispatch({writes(0)}),
              (Barrier{compute, VK_ACCESS_SHADER_WRITE_BIT, compute, shader_access}));
  }
}

TEST_F(Barriers, AWriteAfterAReadOnlyOrdersExecution) {
  EXPECT_FALSE(dispatch({reads(0)}));
  EXPECT_EQ(copy({writes(0)}), (Barrier{compute, 0, transfer, 0}));
}

TEST_F(Barriers, ACommandDoesNotWaitForItself) { EXPECT_FALSE(dispatch({reads(0), writes(0)})); }

TEST_F(Barriers, AWriteMadeVisibleToKernelsIsNotYetVisibleToCopies) {
  EXPECT_FALSE(dispatch({writes(0)}));
  EXPECT_TRUE(dispatch({reads(0)}));
  EXPECT_FALSE(dispatch({reads(0)}));
  EXPECT_EQ(copy({reads(0)}),
            (Barrier{compute, VK_ACCESS_SHADER_WRITE_BIT, transfer, transfer_access}));
}

TEST_F(Barriers, CountsMadeVisibleToKernelsAreNotYetVisibleToAnIndirectRead) {
  EXPECT_FALSE(dispatch({writes(0)}));
  EXPECT_TRUE(dispatch({reads(0)}));
  EXPECT_EQ(indirect(reads(0), {writes(1)}),
            (Barrier{compute, VK_ACCESS_SHADER_WRITE_BIT, draw_indirect, counts_access}));
  EXPECT_FALSE(indirect(reads(0), {writes(2)}));
}

TEST_F(Barriers, OneBarrierServesBothTheCountsAndTheKernelOfAnIndirectDispatch) {
  EXPECT_FALSE(copy({writes(0), writes(1)}));
  EXPECT_EQ(indirect(reads(0), {reads(1)}),
            (Barrier{transfer, VK_ACCESS_TRANSFER_WRITE_BIT, draw_indirect | compute,
                     counts_access | shader_access}));
}

TEST_F(Barriers, AnIndirectDispatchsOwnBarrierOrdersNeitherHalfOfIt) {
  EXPECT_FALSE(dispatch({writes(0), writes(1)}));
  EXPECT_TRUE(indirect(reads(0), {writes(1), writes(2)}));
  EXPECT_TRUE(indirect(reads(2), {}));
  EXPECT_EQ(dispatch({writes(0)}).value().source_stages, draw_indirect | compute);
}

TEST_F(Barriers, OnlyAWriteToHostMemoryNeedsOneTowardsTheHost) {
  EXPECT_FALSE(copy({{&buffers[0], 0, 64, false, true}, writes(1)}));
  EXPECT_FALSE(planner.before_host());
  EXPECT_FALSE(copy({{&buffers[2], 0, 64, true, true}}));
  EXPECT_EQ(planner.before_host(),
            (Barrier{transfer, VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                     VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT}));
  EXPECT_FALSE(planner.before_host());
}

TEST_F(Barriers, CompletedCommandsAreNotWaitedFor) {
  EXPECT_FALSE(dispatch({writes(0)}));
  planner.all_completed();
  EXPECT_FALSE(dispatch({writes(0)}));
}

TEST_F(Barriers, AfterAFailedSubmissionEverythingIsWaitedFor) {
  planner.assume_worst();
  EXPECT_EQ(dispatch({reads(0)}),
            (Barrier{compute | transfer, VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                     compute, shader_access}));
  EXPECT_FALSE(dispatch({reads(0)}));
}

TEST_F(Barriers, AnAccessPastTheCapacityIsNotForgotten) {
  for (std::uint64_t i = 0; i <= BarrierPlanner::capacity; ++i) {
    ASSERT_FALSE(dispatch({writes(0, 2 * i, 2 * i + 1)}));
  }
  EXPECT_TRUE(copy({reads(0, 2 * BarrierPlanner::capacity, 2 * BarrierPlanner::capacity + 1)}));
}

struct Step {
  Stage stage;
  Access access;
  std::optional<Barrier> barrier;
};

bool depends(const Access& a, const Access& b) {
  return a.buffer == b.buffer && (a.writes || b.writes) && a.begin < b.end && b.begin < a.end;
}

/// Whether a barrier lies between two steps whose scopes take in both.
bool is_ordered(std::span<const Step> steps, std::size_t first, std::size_t second) {
  const bool from_kernel = steps[first].stage == Stage::compute;
  const bool to_kernel = steps[second].stage == Stage::compute;
  const VkAccessFlags written =
      from_kernel ? VK_ACCESS_SHADER_WRITE_BIT : VK_ACCESS_TRANSFER_WRITE_BIT;
  for (const Step& step : steps.subspan(first + 1, second - first)) {
    const Barrier barrier = step.barrier.value_or(Barrier{});
    const bool runs_after = (barrier.source_stages & (from_kernel ? compute : transfer)) != 0 &&
                            barrier.target_stages == (to_kernel ? compute : transfer);
    const bool sees = (barrier.source_access & written) != 0 &&
                      barrier.target_access == (to_kernel ? shader_access : transfer_access);
    if (runs_after && (sees || !steps[first].access.writes)) return true;
  }
  return false;
}

TEST_F(Barriers, RandomStreamsGetEveryBarrierTheyNeedAndNoOther) {
  std::mt19937 random(7);
  std::vector<Step> steps;
  for (std::size_t last = 0; last < 600; ++last) {
    const std::uint64_t begin = random() % 40;
    Step step{random() % 2 == 0 ? Stage::compute : Stage::transfer,
              {&buffers[random() % 3], begin, begin + 1 + random() % 8, random() % 3 == 0}};
    steps.push_back(step);
    const auto has_hazard = [&] {
      for (std::size_t first = 0; first < last; ++first) {
        if (depends(steps[first].access, step.access) && !is_ordered(steps, first, last))
          return true;
      }
      return false;
    };
    const bool needed = has_hazard();
    steps.back().barrier = planner.before(step.stage, std::span(&step.access, 1));
    ASSERT_EQ(steps.back().barrier.has_value(), needed) << "step " << last;
    ASSERT_FALSE(has_hazard()) << "step " << last;
  }
}

}  // namespace
}  // namespace heddle::vulkan
