// The tables are modelled on what each kind of GPU's driver reports.
#include <algorithm>
#include <random>

#include <gmock/gmock.h>

#include "compiler/subgroups.hpp"
#include "memory/placement.hpp"

namespace heddle::vulkan {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::uint64_t mib = 1 << 20;
constexpr std::uint64_t gib = 1 << 30;
constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags coherent = visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags cached = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

Properties memory(VkPhysicalDeviceType kind, const std::vector<std::uint64_t>& heaps,
                  const std::vector<VkMemoryType>& types) {
  Properties properties{};
  properties.core.deviceType = kind;
  properties.v11.maxMemoryAllocationSize = 4 * gib - 4;
  for (const std::uint64_t size : heaps) {
    properties.memory.memoryHeaps[properties.memory.memoryHeapCount++].size = size;
  }
  for (const VkMemoryType& type : types) {
    properties.memory.memoryTypes[properties.memory.memoryTypeCount++] = type;
  }
  return properties;
}

Properties nvidia_memory() {
  return memory(VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, {8 * gib, 24 * gib, 246 * mib},
                {{0, 1}, {local, 0}, {coherent, 1}, {coherent | cached, 1}, {local | coherent, 2}});
}

TEST(MemoryTypes, ADiscreteGpuComputesInItsOwnMemoryAndStagesInTheHosts) {
  const Properties gpu = nvidia_memory();
  EXPECT_THAT(rank_memory_types(gpu, HEDDLE_MEMORY_DEVICE), ElementsAre(1, 4));
  EXPECT_THAT(rank_memory_types(gpu, HEDDLE_MEMORY_UPLOAD), ElementsAre(2, 3, 4));
  EXPECT_THAT(rank_memory_types(gpu, HEDDLE_MEMORY_READBACK), ElementsAre(3, 2, 4));
  EXPECT_EQ(device_memory_size(gpu), 8 * gib + 246 * mib);
  EXPECT_EQ(max_buffer_size(gpu), 4 * gib - 256);
}

TEST(MemoryTypes, OnlyThoseThatABufferAllowsAreOffered) {
  EXPECT_THAT(rank_memory_types(nvidia_memory(), HEDDLE_MEMORY_UPLOAD, 0b11010), ElementsAre(3, 4));
}

TEST(MemoryTypes, AnApuSpillsFromItsSmallHeapAndAvoidsUncachedTypes) {
  constexpr VkMemoryPropertyFlags uncached =
      VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD | VK_MEMORY_PROPERTY_DEVICE_UNCACHED_BIT_AMD;
  const Properties apu = memory(VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, {8 * gib, 512 * mib},
                                {{local, 1},
                                 {coherent, 0},
                                 {local | coherent, 1},
                                 {coherent | cached, 0},
                                 {local | uncached, 1}});
  EXPECT_THAT(rank_memory_types(apu, HEDDLE_MEMORY_DEVICE), ElementsAre(0, 2, 1, 3));
  EXPECT_EQ(device_memory_size(apu), 8 * gib + 512 * mib);
}

TEST(MemoryTypes, AMobileGpuReadsBackThroughCachedMemoryThoughItIsIncoherent) {
  const Properties mobile = memory(VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, {4 * gib},
                                   {{local | coherent, 0},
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
  std::ranges::copy("the GPU", adapter.properties.core.deviceName);
  adapter.properties.v11.subgroupSize = native;
  adapter.properties.subgroup_size = {.minSubgroupSize = least,
                                      .maxSubgroupSize = most,
                                      .maxComputeWorkgroupSubgroups = per_workgroup,
                                      .requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT};
  adapter.features.subgroup_size = {.subgroupSizeControl = least != 0,
                                    .computeFullSubgroups = least != 0};
  return adapter;
}

const Adapter nvidia = subgroups(32, 32, 32, 2097152);
const Adapter amd_rdna = subgroups(64, 32, 64, UINT32_MAX);
const Adapter amd_gcn = subgroups(64, 64, 64, UINT32_MAX);
const Adapter intel = subgroups(32, 8, 32, 64);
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
  EXPECT_EQ(choose(intel, 512, 8), (SubgroupChoice{8, true, true}));
  EXPECT_EQ(choose(mali_without_control, 64, 16).size, 16U);
  EXPECT_THAT(
      [] { choose(intel, 64, 64); },
      ThrowsMessage<sdk::Error>(HasSubstr("size of 64, but the GPU offers only 8, 16, 32")));
  EXPECT_THROW(choose(intel, 48, 24), sdk::Error);
  EXPECT_THROW(choose(amd_gcn, 64, 32), sdk::Error);
  EXPECT_THAT([] { choose(intel, 1024, 8); },
              ThrowsMessage<sdk::Error>(HasSubstr("the limit on the GPU is 512")));
}

TEST(QueueFamilies, OneWithoutGraphicsIsPreferred) {
  const VkQueueFamilyProperties all{VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, 16};
  const VkQueueFamilyProperties transfer{VK_QUEUE_TRANSFER_BIT, 2};
  const VkQueueFamilyProperties compute{VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT, 8};
  EXPECT_EQ(choose_queue_family(std::array{all, transfer, compute}).index, 2U);
  EXPECT_EQ(choose_queue_family(std::array{transfer, all}).index, 1U);
  EXPECT_EQ(choose_queue_family(std::array{transfer}).queue_count, 0U);
}

}  // namespace
}  // namespace heddle::vulkan
