// Passes that make a module mean the same on every driver. Each takes and gives valid SPIR-V.
#pragma once

#include "compiler/editor.hpp"
#include "driver/api.hpp"

namespace heddle::vulkan {

/// Removes non-semantic instructions, such as `debugPrintfEXT`, and the decorations that HLSL
/// compilers add for tools. Drivers take them only with further extensions. Names go too: Mesa 22
/// refuses `OpCopyLogical` between structs whose names differ.
[[nodiscard]] Words strip_non_semantic(const Words& module);

/// Keeps indices inside whatever robust buffer access does not cover: arrays, matrices and vectors
/// outside buffers, and arrays of blocks.
[[nodiscard]] Words clamp_indices(const Words& module);

/// Replaces an integer divisor by 1 where a CPU's division would trap.
[[nodiscard]] Words guard_division(const Words& module);

/// Makes `tanh` of a large argument 1 or -1. Vulkan lets it be infinity over infinity.
[[nodiscard]] Words saturate_tanh(const Words& module);

/// Asks the driver to keep NaN, infinity and the sign of zero, at each width where it can.
[[nodiscard]] Words preserve_special_floats(const Words& module,
                                            const VkPhysicalDeviceVulkan12Properties& device);

}  // namespace heddle::vulkan
