// Which subgroup size a kernel gets. Nothing here calls the driver.
#pragma once

#include <optional>

#include "driver/adapter.hpp"

namespace heddle::vulkan {

struct SubgroupRequest {
  sdk::Dim3 workgroup_size{};
  std::optional<std::uint32_t> required_size;
  /// The kernel has a subgroup operation or built-in.
  bool observable = false;
};

struct SubgroupChoice {
  std::uint32_t size = 0;
  /// The pipeline must ask for the size.
  bool pinned = false;
  /// The pipeline asks that no subgroup be partly filled.
  bool full = false;

  bool operator==(const SubgroupChoice&) const = default;
};

/// The sizes that a kernel can require, ORed together.
[[nodiscard]] std::uint32_t subgroup_sizes(const Adapter& adapter);

/// 32 if the device can, or else its own size.
[[nodiscard]] std::uint32_t default_subgroup_size(const Adapter& adapter);

/// Throws `sdk::Error` if a required size cannot be had.
[[nodiscard]] SubgroupChoice choose_subgroup(const Adapter& adapter,
                                             const SubgroupRequest& request);

}  // namespace heddle::vulkan
