// The commands that run one grid.
#pragma once

#include "schedule/launch.hpp"

namespace heddle::detail {

/// Throws `limit_exceeded` if the device cannot run the grid, even in parts.
void check_grid(Dim3 grid, const DeviceInfo& device);

/// Whether the device can read a launch's group counts for itself.
[[nodiscard]] bool device_reads_counts(const Accelerator& device, Range counts);

/// A dispatch with no grid yet. The slots and scalars must last until the operation retires.
[[nodiscard]] heddle_dispatch dispatch_of(const LaunchTarget& target,
                                          std::span<const heddle_slot> slots,
                                          std::span<const std::byte> scalars,
                                          std::uint32_t shared_memory_size);

/// Adds `count` workgroups from `first` of a checked grid, in as many parts as the device needs,
/// and counts them as one launch.
void add_dispatches(Operation& operation, const LaunchTarget& target, heddle_dispatch dispatch,
                    Dim3 grid, Dim3 first, Dim3 count);

/// The same for a grid whose size the device reads. With no `counts`, the host reads it into the
/// command, and `expand_indirect` has to follow.
void add_indirect(Operation& operation, const LaunchTarget& target, heddle_dispatch dispatch,
                  heddle_buffer* counts, std::uint64_t offset);

/// Turns an operation's one indirect command into plain dispatches, which may be none.
void expand_indirect(Operation& operation);

}  // namespace heddle::detail
