// A kernel on one real device, with the arguments that are bound to it.
#pragma once

#include "kernels/bound_arguments.hpp"
#include "kernels/compile.hpp"

namespace heddle::detail {

struct AutoKernel;

struct KernelHandle {
  /// Kept alive by the `Kernel`, so that the runtime itself can keep a handle.
  Core* core;
  std::shared_ptr<const CompiledKernel> compiled;
  LaunchTarget target;
  BoundArguments arguments;
  KernelOrigin origin = KernelOrigin::compiler;
  /// Set for a kernel of `auto`. The rest is then that of its first candidate.
  std::shared_ptr<const AutoKernel> automatic;
};

using KernelPointer = std::shared_ptr<const KernelHandle>;

struct PartOfGrid {
  Grid grid;
  const GridPart* part;
};

/// How much a launch runs: a grid, a part of one, or else what a buffer will say.
using LaunchExtent = std::variant<Grid, PartOfGrid, const AnyBuffer*>;

[[nodiscard]] KernelPointer compile_on(const std::shared_ptr<Core>& core, Accelerator& device,
                                       const KernelDefinition& definition,
                                       const KernelConfiguration& configuration);

[[nodiscard]] KernelPointer bind_arguments(const KernelHandle& kernel, ArgumentList arguments);

/// `account` is for a launch whose device `auto` chose.
[[nodiscard]] Event launch_on_device(const KernelHandle& kernel, const LaunchExtent& extent,
                                     ArgumentList arguments, std::shared_ptr<Account> account = {});

}  // namespace heddle::detail
