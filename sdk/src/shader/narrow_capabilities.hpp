#pragma once

#include "module.hpp"

namespace heddle::sdk::shader {

/// Declares `Int8`, `Int16` or `Float16` where the module is invalid for want of it. glslang leaves
/// one out if such numbers only meet built-in functions, or only occur in unreachable code.
[[nodiscard]] Module add_narrow_capabilities(Module module);

}  // namespace heddle::sdk::shader
