// The numbers that frame the chunks of a PNG file.
#pragma once

#include <zlib.h>

#include "cli/data/array.hpp"

namespace heddle::cli {

inline std::uint32_t read_big_endian(ByteSpan bytes) {
  std::uint32_t value = 0;
  for (const std::byte byte : bytes.first(4)) value = value << 8 | std::to_integer<unsigned>(byte);
  return value;
}

inline void write_big_endian(std::uint64_t value, std::byte* to) {
  for (int i = 0; i < 4; ++i) to[i] = static_cast<std::byte>(value >> (24 - 8 * i));
}

/// `chunk` starts at its length field. The sum covers its type and `length` bytes of data.
inline std::uint64_t chunk_checksum(ByteSpan chunk, std::size_t length) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(&chunk[4]), length + 4);
}

}  // namespace heddle::cli
