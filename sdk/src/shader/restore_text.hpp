#pragma once

#include "module.hpp"
#include "source_files.hpp"

namespace heddle::sdk::shader {

/// Gives glslang's output the source files, file names and string literals as they were written.
[[nodiscard]] Words restore_text(const Words& words, const SourceFiles& files);

}  // namespace heddle::sdk::shader
