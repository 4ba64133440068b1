#pragma once

#include <heddle/scalar.hpp>

namespace heddle::cli {

inline bool is_float(ScalarType type) {
  return type == ScalarType::float16 || type == ScalarType::float32 || type == ScalarType::float64;
}

/// Whether it is decimal or hexadecimal text, "inf", "nan", "true" or "false".
bool is_number(const std::string& text);

/// Rounds to the nearest float. Throws for text that is no number, a number out of the type's
/// range, and a fraction where the type is an integer.
Scalar parse_number(const std::string& text, ScalarType type);

}  // namespace heddle::cli
