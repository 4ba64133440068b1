// The algorithms in GLSL, for a device that has no primitives of its own. Each takes checked
// buffers, in the order of its primitive's slots.
#pragma once

#include <heddle/abi/extensions/primitives.h>
#include <heddle/algorithms.hpp>

namespace heddle::detail {

/// What metrics call its kernels, such as "heddle.reduce".
[[nodiscard]] std::string name_of(const heddle_primitive_request& request);

/// Remembers a kernel by the request and by which of its kernels it is.
[[nodiscard]] Kernel kernel_for(const Device& device, const heddle_primitive_request& request,
                                char part, const std::function<KernelRecipe()>& make);

/// Makes the launches.
void run_portable(const Device& device, const heddle_primitive_request& request,
                  std::span<const AnyBuffer> buffers);

}  // namespace heddle::detail
