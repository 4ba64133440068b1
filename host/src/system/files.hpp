#pragma once

#include <cstddef>
#include <string>

namespace heddle::detail {

/// The bytes of a file. Throws `unreadable_file`, or `limit_exceeded` past `limit_mib` MiB.
[[nodiscard]] std::string read_file(const std::string& path, std::size_t limit_mib);

}  // namespace heddle::detail
