// A kernel compiled for every candidate of an `auto` device.
#pragma once

#include "kernels/kernel_handle.hpp"

namespace heddle::detail {

struct AutoKernel {
  struct Candidate {
    /// Null if the device cannot take the kernel or its bound arguments.
    KernelPointer kernel;
    std::string refusal;
  };

  const AutoDevice* device = nullptr;
  /// One for each of the device's.
  std::vector<Candidate> candidates;
  std::shared_ptr<Tuner> tuner;
};

/// If no candidate can take the kernel, or the arguments, these throw the first one's error.
[[nodiscard]] KernelPointer compile_for_auto(const std::shared_ptr<Core>& core,
                                             const AutoDevice& device,
                                             const KernelDefinition& definition,
                                             const KernelConfiguration& configuration);
[[nodiscard]] KernelPointer bind_for_auto(const KernelHandle& kernel, ArgumentList arguments);

[[nodiscard]] Event launch_on_auto(const KernelHandle& kernel, const LaunchExtent& extent,
                                   ArgumentList arguments);

/// As `Kernel::select`.
[[nodiscard]] Selection explain_auto(const KernelHandle& kernel, const Grid& grid,
                                     ArgumentList arguments);

/// Those that have the kernel and have not been lost, one bit each.
[[nodiscard]] std::uint64_t usable_candidates(const AutoKernel& kernel) noexcept;

}  // namespace heddle::detail
