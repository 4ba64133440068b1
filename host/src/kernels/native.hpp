#pragma once

#include <heddle/abi/extensions/native_kernels.h>

namespace heddle::detail {

struct CompiledKernel;

/// The kernel's native function, as a plugin calls it. It is valid while the kernel lives.
[[nodiscard]] heddle_native_function native_function_of(CompiledKernel& kernel) noexcept;

}  // namespace heddle::detail
