#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/data/array.hpp"

namespace heddle::cli {

/// Numbers as they were typed. How they round depends on the type that receives them.
struct List {
  std::vector<std::string> words;
};

/// Numbers that are made on demand, so that a large value costs nothing until it is used.
struct Pattern {
  enum class Kind { zeros, iota, random };

  Kind kind;
  Shape shape;
};

/// A .bin file.
struct Raw {
  Bytes bytes;
};

/// What follows the `=` of `--arg`.
using Data = std::variant<List, Pattern, Array, Raw>;

/// Reads the file if `text` names one. Throws UsageError.
Data parse_value(const std::string& text);

/// Nothing for raw bytes.
std::optional<Shape> shape_of(const Data& data);

/// The parts between separators, without spaces around them.
std::vector<std::string> split(std::string_view text, char separator);

/// Lengths between separators, such as "512x512". Throws UsageError.
Shape parse_shape(std::string_view text, char separator);

}  // namespace heddle::cli
