#include "cli/data/npy.hpp"

#include "cli/fuzz/round_trip.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace heddle::cli;
  check_round_trip(std::as_bytes(std::span(data, size)), parse_npy, encode_npy);
  return 0;
}
