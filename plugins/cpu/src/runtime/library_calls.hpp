#pragma once

#include <string_view>

namespace heddle::cpu {

/// The address of a routine that LLVM calls where an operation has no instruction, or null.
///
/// The process's own symbols would not do: a plugin's libraries are loaded locally, and the
/// compiler's runtime is linked statically.
[[nodiscard]] void* find_library_call(std::string_view name);

}  // namespace heddle::cpu
