#include "runtime/machine.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <memory>

#include <sched.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>
#include <sys/auxv.h>
#endif

namespace heddle::cpu {
namespace {

constexpr std::uint32_t no_limit = std::numeric_limits<std::uint32_t>::max();

/// The quota is "max" in version 2, and -1 in version 1, where there is none.
std::uint32_t folder_quota(const std::string& folder, bool version_2) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (version_2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return no_limit;
  return static_cast<std::uint32_t>(std::min<std::int64_t>((quota - 1) / period + 1, no_limit));
}

/// A container may see its own group mounted at the top, whatever its path. Walking up finds that.
std::uint32_t tightest_quota(const std::string& mount, std::string path, bool version_2) {
  std::uint32_t cores = folder_quota(mount, version_2);
  for (; path.size() > 1 && path.front() == '/'; path.resize(path.rfind('/'))) {
    cores = std::min(cores, folder_quota(mount + path, version_2));
  }
  return cores;
}

}  // namespace

Isa best_isa() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("x86-64-v4")) return Isa::avx512;
  if (__builtin_cpu_supports("x86-64-v3")) return Isa::avx2;
  if (__builtin_cpu_supports("x86-64-v2")) return Isa::sse42;
#elif defined(__aarch64__)
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMD) != 0) return Isa::neon;
#endif
  return Isa::scalar;
}

bool has_lse() {
#if defined(__aarch64__)
  return (getauxval(AT_HWCAP) & HWCAP_ATOMICS) != 0;
#else
  return false;
#endif
}

std::string processor_name() {
#if defined(__x86_64__)
  std::array<unsigned, 13> words{};
  for (unsigned i = 0; i < 12; i += 4) {
    __get_cpuid(0x80000002 + i / 4, &words[i], &words[i + 1], &words[i + 2], &words[i + 3]);
  }
  const std::string brand = reinterpret_cast<const char*>(words.data());
  if (const std::size_t first = brand.find_first_not_of(' '); first != std::string::npos) {
    return brand.substr(first, brand.find_last_not_of(' ') + 1 - first);
  }
#elif defined(__aarch64__)
  // An Arm core gives only a part number, which LLVM has a table of.
  const std::unique_ptr<char, decltype(&LLVMDisposeMessage)> core(LLVMGetHostCPUName(),
                                                                  LLVMDisposeMessage);
  if (std::string_view(core.get()) != "generic") return std::string("Arm ") + core.get();
#endif
  return "CPU";
}

std::uint64_t physical_memory_size() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

std::uint32_t usable_cores() {
  // One set holds 1,024 cores, and Linux can be built for eight times as many.
  std::array<cpu_set_t, 8> mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  const auto cores = static_cast<std::uint32_t>(CPU_COUNT_S(sizeof mask, mask.data()));
  return std::clamp(cores, 1U, cgroup_cores().value_or(no_limit));
}

std::optional<std::uint32_t> cgroup_cores(const std::string& root) {
  std::uint32_t cores = no_limit;
  // Each line is "id:controllers:path". Version 2 has one, with no controllers.
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (controllers.empty()) {
      cores = std::min(cores, tightest_quota(root + "/sys/fs/cgroup", path, true));
    } else if ((',' + controllers + ',').find(",cpu,") != std::string::npos) {
      cores = std::min(cores, tightest_quota(root + "/sys/fs/cgroup/cpu", path, false));
    }
  }
  return cores == no_limit ? std::nullopt : std::optional(cores);
}

}  // namespace heddle::cpu
