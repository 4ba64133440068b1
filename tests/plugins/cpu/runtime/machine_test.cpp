#include "runtime/machine.hpp"

#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>
#include <sched.h>

#include "objects.hpp"
#include "runtime/memory.hpp"
#include "runtime/settings.hpp"

namespace heddle::cpu {
namespace {

using testing::StartsWith;

/// The quota found in a tree of these files.
std::optional<std::uint32_t> quota(const sdk::Pairs& files) {
  std::string root = testing::TempDir() + "heddle-cgroup-XXXXXX";
  EXPECT_NE(mkdtemp(root.data()), nullptr);
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories(std::filesystem::path(root + path).parent_path());
    std::ofstream(root + path) << text;
  }
  const auto cores = cgroup_cores(root);
  std::filesystem::remove_all(root);
  return cores;
}

TEST(Cgroups, TheTightestAncestorCountsRoundedUp) {
  EXPECT_EQ(quota({{"/proc/self/cgroup", "0::/a/b:c/d\n"},
                   {"/sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
                   {"/sys/fs/cgroup/a/b:c/cpu.max", "800000 100000\n"},
                   {"/sys/fs/cgroup/a/b:c/d/cpu.max", "max 100000\n"}}),
            3);
}

TEST(Cgroups, AVersion1ContainerSeesItsGroupAtTheTop) {
  EXPECT_EQ(quota({{"/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n0::/\n"},
                   {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "20000\n"},
                   {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1);
}

TEST(Cgroups, MayHaveNoQuota) {
  EXPECT_EQ(quota({}), std::nullopt);
  EXPECT_EQ(quota({{"/proc/self/cgroup", "1:cpu:/\n0::/\n"},
                   {"/sys/fs/cgroup/cpu.max", "max 100000\n"},
                   {"/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                   {"/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
}

TEST(Settings, TheDefaultThreadCountFollowsTheAffinityMask) {
  cpu_set_t saved;
  ASSERT_EQ(sched_getaffinity(0, sizeof saved, &saved), 0);
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(thread_count({}), 1);
  EXPECT_EQ(thread_count({{"threads", "0"}}), 1);
  EXPECT_EQ(thread_count({{"threads", "7"}}), 7);
  sched_setaffinity(0, sizeof saved, &saved);
}

TEST(Settings, IsaIsACeiling) {
  const auto choose = [](const char* ceiling) {
    return apply_options({.isa = Isa::avx2}, {{"isa", ceiling}}).isa;
  };
  EXPECT_EQ(choose("scalar"), Isa::scalar);
  EXPECT_EQ(choose("sse4.2"), Isa::sse42);
  EXPECT_EQ(choose("avx2"), Isa::avx2);
  EXPECT_EQ(choose("avx512"), Isa::avx2);
  EXPECT_EQ(choose("SSE4.2"), Isa::sse42);
  EXPECT_EQ(choose("AVX-512"), Isa::avx2);
  EXPECT_EQ(choose("neon"), Isa::avx2);
}

TEST(Settings, OnArmOnlyScalarLowersTheIsa) {
  const auto choose = [](const char* ceiling, Isa isa = Isa::neon) {
    return apply_options({.isa = isa}, {{"isa", ceiling}}).isa;
  };
  for (const char* ceiling : {"neon", "NEON", "sse4.2", "avx2", "avx512"}) {
    EXPECT_EQ(choose(ceiling), Isa::neon) << ceiling;
    EXPECT_EQ(choose(ceiling, Isa::scalar), Isa::scalar) << ceiling;
  }
  EXPECT_EQ(choose("scalar"), Isa::scalar);
}

TEST(Settings, BoundsAreCheckedUnlessTurnedOff) {
  EXPECT_TRUE(apply_options({}, {}).check_bounds);
  EXPECT_FALSE(apply_options({}, {{"bounds", "unchecked"}}).check_bounds);
  EXPECT_TRUE(apply_options({.check_bounds = false}, {{"bounds", "checked"}}).check_bounds);
}

TEST(Settings, AWrongValueIsRefusedUnderItsOptionsName) {
  for (const char* value : {"", "-1", "2.5", "many", "4097", "99999999999"}) {
    EXPECT_THAT(error_of([&] { (void)thread_count({{"threads", value}}); }).what(),
                StartsWith("threads must be a whole number"));
  }
  EXPECT_STREQ(error_of([] { (void)apply_options({}, {{"isa", "avx3"}}); }).what(),
               "isa must be scalar, sse4.2, avx2, avx512 or neon, not \"avx3\"");
  EXPECT_THAT(error_of([] { (void)apply_options({}, {{"bounds", "false"}}); }).what(),
              StartsWith("bounds must be"));
}

TEST(Memory, IsZeroedAndAlignedAlsoWhenReused) {
  for (const std::size_t size : {1, 100, 131'071, 131'072, 2'097'151, 5'000'001}) {
    for (int use = 0; use < 2; ++use) {
      const Memory memory(size);
      EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory.data()) % cache_line_size, 0);
      EXPECT_EQ(std::count(memory.data(), memory.data() + size, std::byte{0}), size);
      std::fill_n(memory.data(), size, std::byte{1});
    }
  }
}

TEST(Memory, ALargeBlockStartsOnAHugePage) {
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(Memory(5'000'001).data()) % (2 << 20), 0);
}

TEST(Memory, AnImpossibleSizeIsAnError) {
  for (const std::uint64_t size : {std::uint64_t{1} << 59, ~std::uint64_t{0}}) {
    EXPECT_EQ(error_of([&] { (void)Memory(size); }).status(), HEDDLE_STATUS_OUT_OF_MEMORY);
  }
}

}  // namespace
}  // namespace heddle::cpu
