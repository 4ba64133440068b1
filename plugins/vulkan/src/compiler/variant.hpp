// Most dispatches run a program as it was compiled. The others need a changed copy, which is built
// when first needed. Nothing here calls the driver.
#pragma once

#include <heddle/sdk/queue.hpp>

#include "compiler/program.hpp"

namespace heddle::vulkan {

struct Variant {
  /// For a part of a grid, or an array whose length the device would misjudge.
  bool reads_launch_block = false;
  /// For storage slots that overlap, where the kernel writes one.
  bool aliased = false;

  auto operator<=>(const Variant&) const = default;
};

/// Throws `sdk::Error` if the dispatch does not fit the program or the device.
[[nodiscard]] Variant choose_variant(const Program& program, const Adapter& adapter,
                                     const sdk::Dispatch& dispatch);

/// Throws `sdk::Error` if the variant is past one of the device's limits.
[[nodiscard]] Words build_variant(const Program& program, const Adapter& adapter, Variant variant);

}  // namespace heddle::vulkan
