#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>

#include "blocks.hpp"
#include "cores.hpp"
#include "device_choice.hpp"
#include "messages.hpp"

namespace heddle::mpi::detail {
namespace {

using testing::ElementsAre;

TEST(Planning, EveryHaloRowComesOnceFromItsOwnerWhoSendsIt) {
  for (const int ranks : {1, 2, 3, 7}) {
    for (const Rows all : {Rows{0, 0}, Rows{0, 2}, Rows{0, 7}, Rows{0, 23}}) {
      for (const int halo : {0, 1, 4, 23}) {
        std::int64_t next = 0;
        for (int rank = 0; rank < ranks; ++rank) {
          const Rows own = block_of(all, ranks, rank);
          EXPECT_EQ(std::exchange(next, own.end), own.begin);
          EXPECT_LE(own.size() - all.size() / ranks, 1U);
          const Rows read = with_halo(interior_of(own, halo, all), halo, all);
          EXPECT_EQ(read.within(own), read);
          std::size_t held = own.size();
          for (const Neighbour& other : neighbours_of(all, ranks, rank, halo)) {
            const std::vector<Neighbour> theirs = neighbours_of(all, ranks, other.rank, halo);
            const auto back = std::ranges::find(theirs, rank, &Neighbour::rank);
            EXPECT_TRUE(back != theirs.end() && back->sent == other.received);
            held += other.received.size();
          }
          EXPECT_EQ(held, with_halo(own, halo, all).size());
        }
        EXPECT_EQ(next, all.end);
      }
    }
  }
}

TEST(Planning, NoMessageOverflowsAnInt) {
  const std::size_t bytes = (std::size_t{5} << 30) + 3;
  std::size_t done = 0;
  for_each_message(bytes, [&](std::size_t offset, int count) {
    EXPECT_TRUE(offset == done && count > 0);
    done += static_cast<std::size_t>(count);
  });
  EXPECT_EQ(done, bytes);
}

TEST(Planning, RanksTakeTurnsAmongDevicesLikeTheBest) {
  const std::vector<DeviceInfo> matches{{.backend = "vulkan", .kind = DeviceKind::discrete_gpu},
                                        {.backend = "vulkan", .kind = DeviceKind::integrated_gpu},
                                        {.backend = "other", .kind = DeviceKind::discrete_gpu},
                                        {.backend = "vulkan", .kind = DeviceKind::discrete_gpu}};
  for (int rank = 0; rank < 5; ++rank) {
    EXPECT_EQ(turn_among(matches, rank), rank % 2 == 0 ? 0U : 3U);
    EXPECT_EQ(turn_among(std::span(matches).first(1), rank), 0U);
  }
}

std::vector<unsigned> threads_for(const std::vector<Allowance>& ranks) {
  return share_cores(ranks);
}

TEST(Planning, RanksDivideTheCoresThatTheyHaveInCommon) {
  EXPECT_THAT(threads_for({{0xFF}, {0xFF}, {0xFF}}), ElementsAre(3, 3, 2));
  EXPECT_THAT(threads_for({{0x03}, {0x0C}}), ElementsAre(2, 2));
  EXPECT_THAT(threads_for({{0x0F}, {0xF0}, {0x0F}}), ElementsAre(2, 4, 2));
  EXPECT_THAT(threads_for({{0xFF}, {0x0F}}), ElementsAre(4, 4));
  EXPECT_THAT(threads_for({{3}, {3}, {3}, {3}}), ElementsAre(1, 1, 1, 1));
}

TEST(Planning, RanksDivideAQuotaOnlyIfItIsTheSameOne) {
  const Quota outer{1, 1, 5}, first{1, 2, 4}, second{1, 3, 4};
  EXPECT_THAT(threads_for({{0x00FF, {first}}, {0xFF00, {first}}}), ElementsAre(2, 2));
  EXPECT_THAT(threads_for({{0x00FF, {first}}, {0xFF00, {second}}}), ElementsAre(4, 4));
  EXPECT_THAT(threads_for({{0x00FF, {first, outer}}, {0xFF00, {second, outer}}}),
              ElementsAre(3, 2));
  EXPECT_THAT(threads_for(std::vector<Allowance>(5, {0xFFFF, {first}})), testing::Each(1));
}

TEST(Planning, QuotasComeFromBothVersionsOfCgroupsAndFromAncestors) {
  const std::filesystem::path root = std::filesystem::current_path() / "cgroups.tmp";
  const auto put = [&](const char* path, const char* text) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  };
  put("proc/self/cgroup", "0::/job/step/task\n3:cpu,cpuacct:/\n2:memory:/\n");
  put("sys/fs/cgroup/job/step/task/cpu.max", "150000 100000\n");
  put("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  put("sys/fs/cgroup/job/cpu.max", "600000 100000\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
  const Allowance found = own_allowance(root);
  std::filesystem::remove_all(root);
  std::vector<std::uint64_t> cores;
  for (const Quota& quota : found.quotas) cores.push_back(quota.cores);
  EXPECT_EQ(cores, (std::vector<std::uint64_t>{2, 6, 8, 0, 0, 0, 0, 0}));
  EXPECT_NE(found.quotas[0].inode, found.quotas[1].inode);
  EXPECT_TRUE(found.mask.any());
}

}  // namespace
}  // namespace heddle::mpi::detail
