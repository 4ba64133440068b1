// From the bytes that a kernel wrote to what a user reads.
#pragma once

#include "cli/data/layout.hpp"
#include "cli/data/value.hpp"

namespace heddle::cli {

/// Every number, in the order that a flat list fills them.
std::vector<Scalar> unpack_numbers(const Layout& layout, ByteSpan bytes);

/// The shape and type, with no bytes yet, of the array that `size` bytes are saved as. It keeps the
/// shape of `given`, which filled them through this layout, or is null. Throws UsageError if no
/// array can hold them exactly.
Array saved_form(const Layout& layout, std::uint64_t size, const Data* given);

/// Gives `form`, from `saved_form`, its bytes.
Array unpack(const Layout& layout, ByteSpan bytes, Array form);

struct Picture {
  Array samples;
  /// How many numbers lay outside the range of a sample, or were NaN.
  std::uint64_t clipped = 0;
};

/// Rounds an array of numbers to samples of type uint8 or uint16.
Picture to_picture(const Array& numbers, ScalarType sample);

}  // namespace heddle::cli
