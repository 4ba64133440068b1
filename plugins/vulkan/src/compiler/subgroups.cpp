#include "compiler/subgroups.hpp"

#include <bit>

#include <fmt/core.h>

namespace heddle::vulkan {
namespace {

constexpr std::uint32_t commonly_assumed_size = 32;

bool has_choice(const Adapter& adapter) {
  const auto& control = adapter.properties.subgroup_size;
  return adapter.features.subgroup_size.subgroupSizeControl != VK_FALSE &&
         (control.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
         control.minSubgroupSize < control.maxSubgroupSize;
}

std::string list_sizes(std::uint32_t sizes) {
  std::string text;
  for (; sizes != 0; sizes &= sizes - 1) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", 1U << std::countr_zero(sizes));
  }
  return text;
}

}  // namespace

std::uint32_t subgroup_sizes(const Adapter& adapter) {
  if (!has_choice(adapter)) return adapter.properties.v11.subgroupSize;
  const auto& control = adapter.properties.subgroup_size;
  return 2 * control.maxSubgroupSize - control.minSubgroupSize;
}

std::uint32_t default_subgroup_size(const Adapter& adapter) {
  return (subgroup_sizes(adapter) & commonly_assumed_size) != 0
             ? commonly_assumed_size
             : adapter.properties.v11.subgroupSize;
}

SubgroupChoice choose_subgroup(const Adapter& adapter, const SubgroupRequest& request) {
  const std::uint32_t native = adapter.properties.v11.subgroupSize;
  // A kernel that cannot tell is fastest at whatever width the driver picks.
  if (!request.required_size && !request.observable) return {.size = native};

  SubgroupChoice choice{.size = request.required_size.value_or(default_subgroup_size(adapter))};
  if (!std::has_single_bit(choice.size) || (subgroup_sizes(adapter) & choice.size) == 0) {
    throw sdk::Error(HEDDLE_STATUS_UNSUPPORTED,
                     fmt::format("the kernel requires a subgroup size of {}, but {} offers only {}",
                                 choice.size, adapter.name(), list_sizes(subgroup_sizes(adapter))));
  }

  const auto [x, y, z] = request.workgroup_size;
  const std::uint64_t invocations = std::uint64_t{x} * y * z;
  const std::uint64_t most =
      std::uint64_t{adapter.properties.subgroup_size.maxComputeWorkgroupSubgroups} * choice.size;
  choice.pinned = has_choice(adapter) && invocations <= most;
  if (!choice.pinned && choice.size != native) {
    if (request.required_size) {
      throw sdk::Error(
          HEDDLE_STATUS_LIMIT_EXCEEDED,
          fmt::format("the kernel has {} invocations in a workgroup, but with a subgroup size of "
                      "{} the limit on {} is {}",
                      invocations, choice.size, adapter.name(), most));
    }
    choice.size = native;
  }
  choice.full =
      adapter.features.subgroup_size.computeFullSubgroups != VK_FALSE && x % choice.size == 0;
  return choice;
}

}  // namespace heddle::vulkan
