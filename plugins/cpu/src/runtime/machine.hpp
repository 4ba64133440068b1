// What the machine offers this process.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isa.hpp"

namespace heddle::cpu {

/// The widest instruction set that both the processor and the operating system support.
[[nodiscard]] Isa best_isa();

/// Whether this is an Arm processor with the Large System Extensions, whose atomic operations are
/// single instructions. The retry loops that stand in for them scale poorly over many cores.
[[nodiscard]] bool has_lse();

[[nodiscard]] std::string processor_name();

[[nodiscard]] std::uint64_t physical_memory_size();

/// The cores in the calling thread's affinity mask, or fewer under a cgroup's quota.
[[nodiscard]] std::uint32_t usable_cores();

/// The tightest CPU quota of the process's cgroup and its ancestors, rounded up to whole cores.
/// Both versions of cgroups are read, from /proc and /sys/fs/cgroup under `root`.
[[nodiscard]] std::optional<std::uint32_t> cgroup_cores(const std::string& root = "");

}  // namespace heddle::cpu
