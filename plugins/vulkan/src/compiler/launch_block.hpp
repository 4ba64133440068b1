#pragma once

#include "compiler/program.hpp"

namespace heddle::vulkan {

/// The uniform block that `read_launch_block` adds, as 32-bit words: three vectors of four, then
/// the size in bytes of each slot.
struct LaunchBlock {
  static constexpr std::uint32_t first_group = 0;
  static constexpr std::uint32_t first_invocation = 4;
  /// The grid less the part. It is 0 for a whole grid, whose size the host need not know.
  static constexpr std::uint32_t other_groups = 8;
  static constexpr std::uint32_t slot_sizes = 12;

  [[nodiscard]] static constexpr std::uint32_t word_count(std::uint32_t slot_count) {
    return slot_sizes + (slot_count + 3) / 4 * 4;
  }
};

/// The variant of a packed program that is told what Vulkan cannot tell it: which part of a larger
/// grid it runs, and the true lengths of arrays in ranges that the device would misjudge. It reads
/// them from a `LaunchBlock` at the binding after the program's last, since the kernel may need
/// every byte of its push constants.
[[nodiscard]] Words read_launch_block(const Program& program);

}  // namespace heddle::vulkan
