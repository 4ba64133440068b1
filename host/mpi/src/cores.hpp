// How many CPU threads each rank of a node starts.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace heddle::mpi::detail {

/// A limit on CPU time, which all the processes under one cgroup share.
struct Quota {
  /// Those of the cgroup's folder, since its path can differ between containers.
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  /// Rounded up; 0 for no quota.
  std::uint64_t cores = 0;

  bool operator==(const Quota&) const = default;
};

/// What one rank may use. It is sent as bytes to the others of its node.
struct Allowance {
  /// Linux can be built for this many cores.
  std::bitset<8192> mask{};
  std::array<Quota, 8> quotas{};
};

/// The calling thread's affinity mask, and the quotas of its cgroup and that one's ancestors. Both
/// versions of cgroups are read, from /proc and /sys/fs/cgroup under `root`.
Allowance own_allowance(const std::string& root = "");

/// A number of threads for each rank. Every core counts for one of the ranks that may use it, and
/// the ranks under a quota stay within it together. But each rank gets at least one thread.
std::vector<unsigned> share_cores(std::span<const Allowance> ranks);

}  // namespace heddle::mpi::detail
