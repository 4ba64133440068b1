// Choosing among the blocks of a binding, for a name that fits several, such as its number.
#pragma once

#include <heddle/parameters.hpp>

#include "cli/data/value.hpp"

namespace heddle::cli {

/// The view that lays out `data`. Throws UsageError if the choice would change what the data means.
const View& view_to_fill(const Parameter& parameter, const Data& data);

/// The view that shows the numbers in `size` bytes. Throws UsageError likewise.
const View& view_to_show(const Parameter& parameter, std::uint64_t size);

}  // namespace heddle::cli
