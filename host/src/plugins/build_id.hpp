#pragma once

#include <string>

namespace heddle::detail {

/// Text that changes with every build of the loaded file at `path`, which holds `code`: its GNU
/// build id, or for a file with none its size and time.
[[nodiscard]] std::string build_id(const std::string& path, const void* code);

}  // namespace heddle::detail
