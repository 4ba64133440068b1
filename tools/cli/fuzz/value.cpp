#include "cli/data/file.hpp"
#include "cli/data/pack.hpp"
#include "cli/data/unpack.hpp"

namespace heddle::cli {
namespace {

/// The first byte picks the type and length of the vectors in an array, and the rest is `--arg`'s
/// value. What is accepted must print as a list that gives the same numbers.
void check_value(std::uint8_t choice, const std::string& text) {
  if (format_of(text) != Format::none) return;  // It would read a file.
  const auto type = static_cast<ScalarType>(1 + choice % 12);
  const auto each = static_cast<std::uint32_t>(size_of(type));
  const Field array{.kind = Field::Kind::runtime_array,
                    .stride = std::uint64_t{4} * each,
                    .children = {{.scalar = type, .rows = 1U + choice / 64, .row_stride = each}}};
  const Layout layout({&array, 1});
  Bytes bytes;
  try {
    const Data data = parse_value(text);
    const std::uint64_t size = packed_size(data, layout);
    if (size > 4096) return;
    bytes.resize(size);
    pack(data, layout, "", bytes);
  } catch (const Error&) {
    return;
  }
  for (const Scalar number : unpack_numbers(layout, bytes)) {
    const std::string printed = to_string(number);
    if (printed.find("nan") == printed.npos && parse_number(printed, type) != number) std::abort();
  }
}

}  // namespace
}  // namespace heddle::cli

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) heddle::cli::check_value(data[0], std::string(data + 1, data + size));
  return 0;
}
