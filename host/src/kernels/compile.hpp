// From a definition to a loaded kernel: translate, compile, load.
#pragma once

#include "api/core.hpp"
#include "schedule/launch.hpp"

namespace heddle::detail {

/// What every `Kernel` from one compile shares. Launches in flight keep it alive.
struct CompiledKernel {
  KernelDefinition definition;
  KernelConfiguration configuration;
  std::uint64_t id = 0;
  Parameters parameters;
  DeviceKernel loaded;
  Dim3 workgroup_size;
  std::uint32_t subgroup_size = 0;
  std::uint32_t shared_memory_size = 0;
  TextPairs plan;
  bool checked = false;
};

struct Compilation {
  std::shared_ptr<const CompiledKernel> kernel;
  KernelOrigin origin = KernelOrigin::compiler;
};

[[nodiscard]] Parameters reflect_kernel(const Core& core, Accelerator& device,
                                        const KernelDefinition& definition,
                                        const KernelConfiguration& configuration);

[[nodiscard]] Compilation compile_kernel(const Core& core, Accelerator& device,
                                         const KernelDefinition& definition,
                                         const KernelConfiguration& configuration);

}  // namespace heddle::detail
