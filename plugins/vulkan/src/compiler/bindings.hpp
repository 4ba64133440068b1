// Passes that fit a module to the way that the plugin binds buffers.
#pragma once

#include <heddle/sdk/description.hpp>

#include "compiler/program.hpp"

namespace heddle::vulkan {

/// Moves the bindings that the kernel uses to set 0, numbered from 0, and fills in the program's
/// `bindings`, `slot_count` and `push_constant_size`.
void pack_bindings(Program& program, const sdk::Description& description);

/// Tells the driver that any two buffers may be the same memory. SPIR-V lets it assume otherwise.
[[nodiscard]] Words alias_all_buffers(const Words& module);

}  // namespace heddle::vulkan
