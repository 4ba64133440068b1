#pragma once

#include <heddle/runtime.hpp>

#include "bench/contender.hpp"

namespace heddle::bench {

/// The GLSL source of a workload's kernel.
KernelDefinition kernel_definition(std::string_view kernel);

/// Runs the workload with `kernel`, which was compiled from that source on `runtime`.
std::unique_ptr<Trial> heddle_trial(const Runtime& runtime, const Kernel& kernel,
                                    const Workload& workload);

}  // namespace heddle::bench
