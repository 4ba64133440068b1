#pragma once

#include <heddle/abi/compiler.h>
#include <heddle/parameters.hpp>

#include "cache/digest.hpp"

namespace heddle::detail {

/// One file that a plugin asked for, and the answer that it got.
struct IncludeLookup {
  std::string name;
  std::string from;
  heddle_include_kind kind = HEDDLE_INCLUDE_QUOTED;
  std::string path;  ///< Canonical, or empty if the lookup failed.
  Digest content;
};

/// What a plugin made of a source.
struct Translation {
  /// The module. Like device code, it means nothing to the host.
  std::string bytes;
  /// Nothing if the plugin does not reflect the language.
  std::optional<Parameters> parameters;
  std::vector<IncludeLookup> lookups;
};

}  // namespace heddle::detail
