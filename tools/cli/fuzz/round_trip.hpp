#pragma once

#include <cstdlib>

#include "cli/data/array.hpp"

namespace heddle::cli {

/// `file` is refused with an Error, or else gives an array that survives writing and reading again.
template <class Parse, class Encode>
void check_round_trip(ByteSpan file, Parse parse, Encode encode) {
  Array array;
  try {
    array = parse(file);
  } catch (const Error&) {
    return;
  }
  if (array.bytes.size() != item_count(array.shape) * array.item_size()) std::abort();
  const Array again = parse(encode(array));
  if (again.shape != array.shape || again.type != array.type || again.record != array.record ||
      again.bytes != array.bytes) {
    std::abort();
  }
}

}  // namespace heddle::cli
