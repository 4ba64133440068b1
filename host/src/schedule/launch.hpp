#pragma once

#include "schedule/storage.hpp"

namespace heddle::detail {

/// A kernel that a plugin has loaded.
struct DeviceKernel {
  Channel* channel = nullptr;
  Owned<heddle_kernel> handle;
  /// What messages call it, with its device.
  std::string label;
  /// Set if it can print or make reports.
  std::optional<Reporting> reporting;
};

/// What a launch needs to know of its kernel.
struct LaunchTarget {
  std::shared_ptr<const DeviceKernel> kernel;
  KernelMeter* meter = nullptr;
  std::uint32_t group_size = 0;  ///< In invocations.

  [[nodiscard]] Channel& channel() const { return *kernel->channel; }
};

/// A buffer in one slot of a launch.
struct BufferUse {
  Region region;
  Access access = Access::read;
  std::size_t slot = 0;
  /// Set by `plan_launch`.
  Placement placement;

  [[nodiscard]] bool writes() const { return access != Access::read; }
};

/// A launch whose arguments have been checked.
struct Launch {
  /// Some of the grid's workgroups, which may be none, and all of `buffers` that they use.
  struct Part {
    Dim3 first;
    Dim3 count;
    std::span<BufferUse> touched;
  };

  /// Those of `buffers` are filled in by `plan_launch`.
  std::span<heddle_slot> slots;
  std::span<BufferUse> buffers;
  std::span<const std::byte> scalars;
  /// In workgroups, with no axis 0.
  Dim3 grid;
  /// Three group counts, which stand in for `grid`.
  std::optional<Region> counts;
  std::uint32_t shared_memory_size = 0;
  /// Who pays for it, if `auto` chose the device.
  std::shared_ptr<Account> account;
  std::optional<Part> part;
};

/// Allocates no host memory once the buffers are on the device and as many launches have been in
/// flight before.
[[nodiscard]] Event plan_launch(const std::shared_ptr<Core>& core, const LaunchTarget& target,
                                const Launch& launch);

}  // namespace heddle::detail
