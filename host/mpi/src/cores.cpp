#include "cores.hpp"

#include <algorithm>
#include <fstream>

#include <sched.h>
#include <sys/stat.h>

namespace heddle::mpi::detail {
namespace {

/// Where there is none, version 2 has "max" and version 1 has -1.
Quota quota_in(const std::string& folder) {
  std::int64_t time = 0;
  std::int64_t period = 0;
  if (std::ifstream both(folder + "/cpu.max"); both) {
    both >> time >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> time;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  struct stat status{};
  if (time <= 0 || period <= 0 || stat(folder.c_str(), &status) != 0) return {};
  return {status.st_dev, status.st_ino, static_cast<std::uint64_t>((time - 1) / period + 1)};
}

/// A container may see its own group mounted at the top, whatever its path. Walking up finds that.
void add_quotas(Allowance& allowance, const std::string& mount, std::string path) {
  for (;; path.resize(path.rfind('/'))) {
    const auto free = std::ranges::find(allowance.quotas, Quota());
    if (free != allowance.quotas.end()) *free = quota_in(mount + path);
    if (path.size() <= 1 || path.front() != '/') return;
  }
}

/// The cores that the fewest ranks can use go first, each to the one that has least so far.
std::vector<unsigned> deal_cores(std::span<const Allowance> ranks) {
  std::vector<std::vector<std::size_t>> claims(Allowance().mask.size());
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    for (std::size_t core = 0; core < claims.size(); ++core) {
      if (ranks[rank].mask[core]) claims[core].push_back(rank);
    }
  }
  std::vector<unsigned> threads(ranks.size());
  for (std::size_t rivals = 1; rivals <= ranks.size(); ++rivals) {
    for (const std::vector<std::size_t>& claim : claims) {
      if (claim.size() != rivals) continue;
      ++threads[std::ranges::min(claim, {}, [&](std::size_t rank) { return threads[rank]; })];
    }
  }
  for (unsigned& count : threads) count = std::max(count, 1U);
  return threads;
}

/// Takes threads from whichever of the quota's ranks has most.
void keep_within(const Quota& quota, std::span<const Allowance> ranks,
                 std::vector<unsigned>& threads) {
  std::vector<unsigned*> members;
  std::uint64_t total = 0;
  for (std::size_t rank = ranks.size(); rank-- > 0;) {
    if (std::ranges::count(ranks[rank].quotas, quota) == 0) continue;
    members.push_back(&threads[rank]);
    total += threads[rank];
  }
  for (; total > std::max<std::uint64_t>(quota.cores, members.size()); --total) {
    --*std::ranges::max(members, {}, [](const unsigned* count) { return *count; });
  }
}

}  // namespace

Allowance own_allowance(const std::string& root) {
  Allowance allowance;
  std::array<cpu_set_t, 8> mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  for (std::size_t core = 0; core < allowance.mask.size(); ++core) {
    allowance.mask[core] = CPU_ISSET_S(core, sizeof mask, mask.data()) != 0;
  }
  // Each line is "id:controllers:path". Version 2 has one, with no controllers.
  std::ifstream groups(root + "/proc/self/cgroup");
  std::string id, controllers, path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    if (controllers.empty()) {
      add_quotas(allowance, root + "/sys/fs/cgroup", path);
    } else if ((',' + controllers + ',').find(",cpu,") != std::string::npos) {
      add_quotas(allowance, root + "/sys/fs/cgroup/cpu", path);
    }
  }
  return allowance;
}

std::vector<unsigned> share_cores(std::span<const Allowance> ranks) {
  std::vector<unsigned> threads = deal_cores(ranks);
  for (const Allowance& rank : ranks) {
    for (const Quota& quota : rank.quotas) {
      if (quota.cores != 0) keep_within(quota, ranks, threads);
    }
  }
  return threads;
}

}  // namespace heddle::mpi::detail
