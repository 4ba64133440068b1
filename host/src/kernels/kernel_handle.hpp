#pragma once

#include "kernels/bound_arguments.hpp"
#include "kernels/compile.hpp"

namespace heddle::detail {

struct KernelHandle {
  std::shared_ptr<Core> core;
  std::shared_ptr<const CompiledKernel> compiled;
  /// The same object's `loaded`.
  std::shared_ptr<const DeviceKernel> loaded;
  BoundArguments arguments;
  KernelOrigin origin = KernelOrigin::compiler;
};

}  // namespace heddle::detail
