#include "system/files.hpp"

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include <fmt/core.h>

#include <heddle/error.hpp>

namespace heddle::detail {

std::string read_file(const std::string& path, std::size_t limit_mib) {
  std::ifstream file(path, std::ios::binary);
  std::string content;
  // In pieces, since a pipe has no size to ask for.
  std::array<char, 16384> piece{};
  while (file) {
    file.read(piece.data(), piece.size());
    content.append(piece.data(), static_cast<std::size_t>(file.gcount()));
    if (content.size() > limit_mib << 20) {
      throw Error(ErrorCode::limit_exceeded,
                  fmt::format("'{}' is larger than the limit of {} MiB", path, limit_mib));
    }
  }
  if (!file.eof()) {
    throw Error(ErrorCode::unreadable_file,
                fmt::format("cannot read '{}': {}", path, std::generic_category().message(errno)));
  }
  return content;
}

}  // namespace heddle::detail
