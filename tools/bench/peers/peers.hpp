// The other ways to run the benchmark's kernels. None goes through Heddle. Each throws `no_device`
// if it is absent from this machine or was left out of the build.
#pragma once

#include <heddle/error.hpp>

#include "bench/contender.hpp"

namespace heddle::bench {

/// `kind` is "openmp" or "ispc". `isa` is "avx2", or empty for this very processor.
Contender native_peer(const std::string& kind, const std::string& isa);

Contender pocl_peer();

/// On the first GPU of that name.
Contender cuda_peer(const std::string& device);

/// When a run's command buffer is recorded.
enum class Recording { once, each_run, with_a_new_pipeline };

/// On the first device whose name contains `device`, with the robustness that Heddle turns on.
Contender bare_vulkan(const std::string& device, Recording recording);

[[noreturn]] inline void absent(const std::string& reason) {
  throw Error(ErrorCode::no_device, reason);
}

}  // namespace heddle::bench
