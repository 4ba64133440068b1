#pragma once

#include "module.hpp"

namespace heddle::sdk::shader {

/// Cuts a module, which need not be valid, down to one compute entry point, what that uses, and the
/// buffers and constants that a user could set. Decoration groups become plain decorations, and
/// debug information other than names and lines is dropped. Throws `Error` if the entry point uses
/// a resource that is not a buffer.
[[nodiscard]] Module isolate(Module module, std::string_view entry_point);

}  // namespace heddle::sdk::shader
