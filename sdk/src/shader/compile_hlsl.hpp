// Shaderc always optimises HLSL, which folds `x * 0` to 0 and drops the buffers that are then
// unused, so the front end calls the glslang under it.
#pragma once

#include "module.hpp"

namespace heddle::sdk::shader {

/// Compiles preprocessed text, once Shaderc has started glslang. Throws `Error`.
[[nodiscard]] Words compile_hlsl(const std::string& text, const std::string& name,
                                 const std::string& entry_point);

/// HLSL can pass a buffer to a function, which SPIR-V cannot. This inlines every call and follows
/// such values to their buffers, and leaves arithmetic and bindings alone. The module
/// must meet `Rules::before_hlsl_legalisation`, or the optimiser can crash.
[[nodiscard]] Words legalise_hlsl(const Module& module);

}  // namespace heddle::sdk::shader
