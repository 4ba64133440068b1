// A window's steps are its buffer, the whole array's extents, its first row, and then the number of
// rows that it holds. The last is left empty if the whole array fits an int.
#pragma once

#include <heddle/parallel_for.hpp>

namespace heddle::detail {

/// Whether a window's part is whole rows that all lie in its array. Throws `limit_exceeded` if an
/// extent does not fit an int.
bool holds_whole_rows(const LoopParameter& window);

std::size_t rows_held(const LoopParameter& window);

bool whole_fits_int(const LoopParameter& window);

}  // namespace heddle::detail
