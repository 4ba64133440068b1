// Any text as a `debugPrintfEXT` format, with an argument of each kind.
#include <cstdlib>
#include <cstring>

#include "checker/format.hpp"

/// The first eight bytes are the bits of every value.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using heddle::cpu::PrintedType;
  constexpr PrintedType types[] = {{PrintedType::real, 64, 1},
                                   {PrintedType::signed_integer, 64, 1},
                                   {PrintedType::unsigned_integer, 8, 2},
                                   {PrintedType::real, 32, 1},
                                   {PrintedType::signed_integer, 16, 1}};
  std::uint64_t bits = 0;
  if (size < sizeof bits) return 0;
  std::memcpy(&bits, data, sizeof bits);
  const std::uint64_t values[] = {bits, bits, bits & 0xFF, bits >> 56, bits >> 32, bits & 0xFFFF};
  const std::string format(data + sizeof bits, data + size);
  const std::string text = heddle::cpu::checker::format_message(format, types, values);
  // The longest number has a sign, 309 digits, a point and 256 more.
  if (text.size() > format.size() + std::size(values) * 570) std::abort();
  if (format.find('%') == std::string::npos && text != format) std::abort();
  return 0;
}
