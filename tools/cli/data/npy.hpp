#pragma once

#include "cli/data/array.hpp"

namespace heddle::cli {

/// Reads versions 1 to 3 of NumPy's format, in either byte order and either axis order. A complex
/// array gains a last axis of length 2. Throws UsageError for a damaged or non-numeric file.
Array parse_npy(ByteSpan file);

Bytes encode_npy(const Array& array);

/// NumPy's spelling of a type and of a shape, as Python text: `'<f4'` and `(2, 3)`.
std::string npy_text(ScalarType type);
std::string npy_text(const Shape& shape);

}  // namespace heddle::cli
