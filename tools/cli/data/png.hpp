#pragma once

#include "cli/data/array.hpp"

namespace heddle::cli {

/// Gives 8- or 16-bit samples: height x width for grey, and height x width x channels otherwise.
/// Throws UsageError for a damaged file, and for one of more than 1 GiB of samples.
Array parse_png(ByteSpan file);

/// Throws UsageError unless `shape` is height x width, with or without 1 to 4 channels.
void check_png_shape(const Shape& shape);

/// `picture` holds 8- or 16-bit unsigned samples.
Bytes encode_png(Array picture);

}  // namespace heddle::cli
