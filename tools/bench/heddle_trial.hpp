#pragma once

#include <heddle/runtime.hpp>

#include "bench/contender.hpp"

namespace heddle::bench {

/// The GLSL source of a workload's kernel.
KernelDefinition kernel_definition(std::string_view kernel);

/// A workload's data, in buffers of a runtime. It refers to the workload's names.
struct WorkloadArguments {
  WorkloadArguments(const Runtime& runtime, const Workload& workload);

  std::vector<Argument> all;
  Buffer<std::byte> output;
};

/// How a workload's launches are made, if it has several.
enum class Pacing { one_wait, each_waited_for, graph };

/// Runs the workload with `kernel`, which was compiled from that source on `runtime`.
std::unique_ptr<Trial> heddle_trial(const Runtime& runtime, const Kernel& kernel,
                                    const Workload& workload, Pacing pacing = Pacing::one_wait);

}  // namespace heddle::bench
