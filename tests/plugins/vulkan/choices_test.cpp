#include <algorithm>
#include <random>

#include <gmock/gmock.h>

#include "compiler/subgroups.hpp"
#include "gpus.hpp"
#include "memory/placement.hpp"

namespace heddle::vulkan {
namespace {

using namespace gpus;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Properties integrated(const std::vector<std::uint64_t>& heaps,
                      const std::vector<VkMemoryType>& types) {
  return {.core = {.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU},
          .memory = memory(heaps, types)};
}

using Types = std::vector<std::uint32_t>;

/// The types for kernels, for uploads and for read-backs.
std::vector<Types> ranks(const Adapter& gpu) {
  return {rank_memory_types(gpu.properties, HEDDLE_MEMORY_DEVICE),
          rank_memory_types(gpu.properties, HEDDLE_MEMORY_UPLOAD),
          rank_memory_types(gpu.properties, HEDDLE_MEMORY_READBACK)};
}

TEST(MemoryTypes, ADiscreteGpuComputesInItsOwnMemoryAndStagesInTheHosts) {
  EXPECT_THAT(ranks(rtx_2060()), ElementsAre(Types{1, 4}, Types{2, 3, 4}, Types{3, 2, 4}));
  EXPECT_THAT(ranks(rx_6800_xt()), ElementsAre(Types{0, 2}, Types{1, 3, 2}, Types{3, 1, 2}));
  EXPECT_THAT(ranks(arc_a750()), ElementsAre(Types{0, 2}, Types{1, 2}, Types{1, 2}));
}

TEST(MemoryTypes, AnIntegratedGpusOnlyTypeServesForEverything) {
  EXPECT_THAT(ranks(uhd_620()), testing::Each(Types{0}));
}

TEST(MemoryTypes, AHeapCountsOnceHoweverManyTypesItHas) {
  EXPECT_EQ(device_memory_size(arc_a750().properties), 8 * gib);
}

TEST(MemoryTypes, OnlyThoseThatABufferAllowsAreOffered) {
  EXPECT_THAT(rank_memory_types(rtx_2060().properties, HEDDLE_MEMORY_UPLOAD, 0b11010),
              ElementsAre(3, 4));
}

TEST(MemoryTypes, AnApuSpillsFromItsSmallHeapAndAvoidsUncachedTypes) {
  const Properties apu = integrated({8 * gib, 512 * mib}, {{local, 1},
                                                           {coherent, 0},
                                                           {local | coherent, 1},
                                                           {coherent | cached, 0},
                                                           {local | uncached, 1}});
  EXPECT_THAT(rank_memory_types(apu, HEDDLE_MEMORY_DEVICE), ElementsAre(0, 2, 1, 3));
  EXPECT_EQ(device_memory_size(apu), 8 * gib + 512 * mib);
}

TEST(MemoryTypes, AMobileGpuReadsBackThroughCachedMemoryThoughItIsIncoherent) {
  const Properties mobile =
      integrated({4 * gib}, {{local | coherent, 0},
                             {local | cached, 0},
                             {local | VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT, 0},
                             {local | VK_MEMORY_PROPERTY_PROTECTED_BIT, 0}});
  EXPECT_THAT(rank_memory_types(mobile, HEDDLE_MEMORY_DEVICE), ElementsAre(0, 1));
  EXPECT_THAT(rank_memory_types(mobile, HEDDLE_MEMORY_UPLOAD), ElementsAre(0));
  EXPECT_THAT(rank_memory_types(mobile, HEDDLE_MEMORY_READBACK), ElementsAre(1, 0));
}

TEST(Blocks, GrowWithUseUpToAShareOfTheHeap) {
  EXPECT_EQ(shared_block_size({.buffer_size = 64, .heap_size = 8 * gib}), 16 * mib);
  EXPECT_EQ(shared_block_size({.buffer_size = 20 * mib, .heap_size = 8 * gib}), 64 * mib);
  EXPECT_EQ(shared_block_size({.buffer_size = 64, .heap_size = 8 * gib, .shared_blocks = 90}),
            256 * mib);
  EXPECT_EQ(shared_block_size({.buffer_size = 64, .heap_size = 256 * mib, .shared_blocks = 9}),
            32 * mib);
}

TEST(Blocks, ABufferIsAloneIfLargeOrIfTheDriverAsksAndAllocationsArePlenty) {
  EXPECT_FALSE(shared_block_size({.buffer_size = 129 * mib, .heap_size = 8 * gib}));
  BlockRequest small{
      .buffer_size = 64, .prefers_dedicated = true, .heap_size = gib, .allocations_left = 4000};
  EXPECT_FALSE(shared_block_size(small));
  small.allocations_left = 100;
  EXPECT_TRUE(shared_block_size(small));
  small.requires_dedicated = true;
  EXPECT_FALSE(shared_block_size(small));
}

TEST(FreeRanges, TakesTheSmallestGapThatFits) {
  FreeRanges ranges(1000);
  for (const std::uint64_t size : {300, 10, 100, 10}) ASSERT_TRUE(ranges.take(size, 1));
  ranges.give_back(0, 300);
  ranges.give_back(310, 100);
  EXPECT_EQ(ranges.take(90, 16), 320U);
  EXPECT_EQ(ranges.take(581, 1), std::nullopt);
}

TEST(FreeRanges, RandomUseNeverOverlapsAndMergesBackIntoOne) {
  constexpr std::uint64_t size = 4096;
  std::mt19937 random(3);
  FreeRanges ranges(size);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> taken;
  for (int step = 0; step < 5000 || !taken.empty(); ++step) {
    if (step >= 5000 || (!taken.empty() && random() % 2 == 0)) {
      std::swap(taken[random() % taken.size()], taken.back());
      ranges.give_back(taken.back().first, taken.back().second);
      taken.pop_back();
      continue;
    }
    const std::uint64_t length = 1 + random() % 200;
    const std::uint64_t alignment = 1U << random() % 7;
    const auto offset = ranges.take(length, alignment);
    if (!offset) continue;
    ASSERT_TRUE(*offset % alignment == 0 && *offset + length <= size);
    for (const auto& [other, other_length] : taken) {
      ASSERT_TRUE(*offset >= other + other_length || other >= *offset + length);
    }
    taken.emplace_back(*offset, length);
  }
  EXPECT_TRUE(ranges.all_free());
  EXPECT_EQ(ranges.take(size, 1), 0U);
}

Adapter subgroups(std::uint32_t native, std::uint32_t least, std::uint32_t most,
                  std::uint32_t per_workgroup) {
  Adapter adapter;
  adapter.properties.v11.subgroupSize = native;
  adapter.properties.subgroup_size = {.minSubgroupSize = least,
                                      .maxSubgroupSize = most,
                                      .maxComputeWorkgroupSubgroups = per_workgroup,
                                      .requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT};
  adapter.features.subgroup_size = {.subgroupSizeControl = least != 0,
                                    .computeFullSubgroups = least != 0};
  return adapter;
}

const Adapter nvidia = rtx_2060();
const Adapter amd_rdna = rx_6800_xt();
const Adapter amd_gcn = rx_580();
const Adapter intel = uhd_620();
const Adapter adreno = subgroups(128, 64, 128, 16);
const Adapter mali_without_control = subgroups(16, 0, 0, 0);

SubgroupChoice choose(const Adapter& adapter, std::uint32_t x,
                      std::optional<std::uint32_t> required = {}) {
  return choose_subgroup(adapter, {{x, 1, 1}, required, true});
}

TEST(Subgroups, Have32LanesWhereverTheDeviceCan) {
  EXPECT_EQ(choose(nvidia, 256), (SubgroupChoice{32, false, true}));
  EXPECT_EQ(choose(amd_rdna, 256), (SubgroupChoice{32, true, true}));
  EXPECT_EQ(choose(intel, 256), (SubgroupChoice{32, true, true}));
  EXPECT_EQ(choose(amd_gcn, 256), (SubgroupChoice{64, false, true}));
  EXPECT_EQ(choose(adreno, 256), (SubgroupChoice{128, true, true}));
  EXPECT_EQ(choose(mali_without_control, 256), (SubgroupChoice{16, false, false}));
}

TEST(Subgroups, AreFullOnlyWhenTheyDivideTheFirstAxis) {
  EXPECT_EQ(choose_subgroup(amd_rdna, {{8, 8, 1}, {}, true}), (SubgroupChoice{32, true, false}));
}

TEST(Subgroups, AreLeftToTheDriverWhenTheKernelCannotTell) {
  EXPECT_FALSE(choose_subgroup(intel, {{256, 1, 1}, {}, false}).pinned);
}

TEST(Subgroups, ARequiredSizeIsGivenOrRefusedWithTheSizesOnOffer) {
  EXPECT_EQ(choose(intel, 448, 8), (SubgroupChoice{8, true, true}));
  EXPECT_EQ(choose(mali_without_control, 64, 16).size, 16U);
  EXPECT_THAT(
      [] { choose(intel, 64, 64); },
      ThrowsMessage<sdk::Error>(HasSubstr("size of 64, but UHD 620 offers only 8, 16, 32")));
  EXPECT_THROW(choose(intel, 48, 24), sdk::Error);
  EXPECT_THROW(choose(amd_gcn, 64, 32), sdk::Error);
  EXPECT_THAT([] { choose(intel, 1024, 8); },
              ThrowsMessage<sdk::Error>(HasSubstr("the limit on UHD 620 is 448")));
}

TEST(QueueFamilies, OneWithoutGraphicsIsPreferred) {
  const VkQueueFamilyProperties all{VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 16};
  const VkQueueFamilyProperties copies{VK_QUEUE_TRANSFER_BIT, 2};
  const VkQueueFamilyProperties kernels{VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT, 8};
  EXPECT_EQ(choose_queue_family(std::array{all, copies, kernels}).index, 2U);
  EXPECT_EQ(choose_queue_family(std::array{copies, all}).index, 1U);
  EXPECT_EQ(choose_queue_family(std::array{copies}).queue_count, 0U);
}

TEST(QueueFamilies, TheChosenOneDecidesWhetherThereAreTimestamps) {
  const VkQueueFamilyProperties all{VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 1, 36};
  const VkQueueFamilyProperties kernels{VK_QUEUE_COMPUTE_BIT, 1, 0};
  Adapter adapter{.queue_family = choose_queue_family(std::array{all})};
  adapter.properties.core.limits.timestampPeriod = 1;
  EXPECT_EQ(adapter.queue_family.timestamp_bits, 36U);
  EXPECT_TRUE(adapter.has_timestamps());
  adapter.queue_family = choose_queue_family(std::array{all, kernels});
  EXPECT_FALSE(adapter.has_timestamps());
}

}  // namespace
}  // namespace heddle::vulkan
