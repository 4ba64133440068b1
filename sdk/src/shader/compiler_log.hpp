#pragma once

#include <string_view>

namespace heddle::sdk::shader {

/// Throws `Error` with the first few errors in Shaderc's or glslang's log, each as "file:line:
/// message". `missing_include` is why an include failed, if one did.
[[noreturn]] void refuse_source(std::string_view log, std::string_view name,
                                std::string_view missing_include = {});

}  // namespace heddle::sdk::shader
