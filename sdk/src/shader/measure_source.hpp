// Refuses source that would overflow glslang's stack, or keep it busy for minutes, before glslang
// sees it. The text need not be correct.
#pragma once

#include <string_view>

namespace heddle::sdk::shader {

/// Checks one file for what the preprocessor recurses on.
void check_unprocessed(std::string_view text, std::string_view name);

/// Checks the whole source, with its includes and macros expanded.
void check_preprocessed(std::string_view text, std::string_view name);

}  // namespace heddle::sdk::shader
