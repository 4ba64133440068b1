#pragma once

#include "schedule/storage.hpp"

namespace heddle::detail {

/// A kernel that a plugin has loaded.
struct DeviceKernel {
  Channel* channel = nullptr;
  Owned<heddle_kernel> handle;
  /// What messages call it, with its device.
  std::string label;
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
  /// Those of `buffers` are filled in by `plan_launch`.
  std::span<heddle_slot> slots;
  std::span<BufferUse> buffers;
  std::span<const std::byte> scalars;
  /// In workgroups, with no axis 0.
  Dim3 grid;
  std::uint32_t shared_memory_size = 0;
};

/// Allocates no host memory once the buffers are on the device and as many launches have been in
/// flight before.
[[nodiscard]] Event plan_launch(const std::shared_ptr<Core>& core,
                                const std::shared_ptr<const DeviceKernel>& kernel,
                                const Launch& launch);

}  // namespace heddle::detail
