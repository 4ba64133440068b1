#include "cli/data/png.hpp"

#include "cli/data/png_chunks.hpp"
#include "cli/fuzz/round_trip.hpp"

namespace heddle::cli {
namespace {

/// A mutated chunk would otherwise nearly always stop at its checksum.
Bytes with_right_checksums(ByteSpan file) {
  Bytes mended(file.begin(), file.end());
  for (std::size_t at = 8; at + 12 <= mended.size();) {
    const std::size_t length = read_big_endian(file.subspan(at));
    if (length > mended.size() - at - 12) break;
    write_big_endian(chunk_checksum(file.subspan(at), length), &mended[at + 8 + length]);
    at += 12 + length;
  }
  return mended;
}

}  // namespace
}  // namespace heddle::cli

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace heddle::cli;
  const ByteSpan file = std::as_bytes(std::span(data, size));
  check_round_trip(file, parse_png, encode_png);
  check_round_trip(with_right_checksums(file), parse_png, encode_png);
  return 0;
}
