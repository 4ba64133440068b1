// Refuses what a device cannot run. A driver that is handed it anyway may do anything.
#pragma once

#include "compiler/program.hpp"

namespace heddle::vulkan {

/// Throws `sdk::Error`, naming the Vulkan feature, if the module needs one that the device lacks.
void check_features(const Words& module, const Adapter& adapter);

/// Throws `sdk::Error` if `amount` is above `most`. `what` is their unit, as in "bytes of ...".
void check_limit(std::uint64_t amount, std::string_view what, std::uint64_t most,
                 const Adapter& adapter);

/// Throws `sdk::Error`, naming the limit, if the program is past one. `hidden_uniforms` counts
/// uniform buffers that the pipeline has beyond the program's bindings.
void check_limits(const Program& program, const Adapter& adapter,
                  std::uint32_t hidden_uniforms = 0);

/// Whether the module can tell what its subgroup size is.
[[nodiscard]] bool uses_subgroups(const Words& module);

}  // namespace heddle::vulkan
