#pragma once

#include "kernels/kernel_handle.hpp"

namespace heddle::detail {

/// Checks a part against the launch of its whole grid, and plans that part alone.
[[nodiscard]] Event issue_part(const KernelHandle& kernel, Launch launch, const GridPart& part);

}  // namespace heddle::detail
