#include "window.hpp"

#include <fmt/core.h>

namespace heddle::detail {
namespace {

std::size_t elements_per_row(const LoopParameter& window) {
  return (window.rank > 1 ? window.extents[1] : 1) * (window.rank > 2 ? window.extents[2] : 1);
}

/// No argument is the first step of a trace.
bool passes_int(const TraceId* steps, std::size_t rank) { return steps[rank + 2].index != 0; }

/// The number of elements in that many rows.
TraceId times_row_length(const TraceId* steps, std::size_t rank, TraceId rows) {
  if (passes_int(steps, rank)) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("an array of more than {} elements has no a[k] or a.size(); use "
                            "a(i, j) and a.extent(d)",
                            INT32_MAX));
  }
  for (std::size_t i = 1; i < rank; ++i) {
    rows = trace(TraceOp::multiply, type_of<int>, {rows, steps[1 + i]});
  }
  return rows;
}

}  // namespace

bool holds_whole_rows(const LoopParameter& window) {
  for (const std::size_t extent : std::span(window.extents).first(window.rank)) {
    if (extent <= INT32_MAX) continue;
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("an array's extent of {} is not from 0 to {}",
                            static_cast<std::int64_t>(extent), INT32_MAX));
  }
  const std::size_t rows = rows_held(window);
  return rows * elements_per_row(window) == window.size && rows <= window.extents[0] &&
         *window.first_row <= window.extents[0] - rows;
}

std::size_t rows_held(const LoopParameter& window) {
  return window.size / std::max<std::size_t>(elements_per_row(window), 1);
}

bool whole_fits_int(const LoopParameter& window) {
  return elements_per_row(window) <= INT32_MAX / std::max<std::size_t>(window.extents[0], 1);
}

TraceId window_row(const TraceId* steps, std::size_t rank, TraceId row) {
  const TraceId local = trace(TraceOp::subtract, type_of<int>, {row, steps[rank + 1]});
  if (!passes_int(steps, rank)) return local;
  // The position of a distant row could wrap round into the part, so all such rows become the one
  // just past it.
  const TraceId distance = trace(TraceOp::copy, type_of<unsigned>, {local});
  return trace(TraceOp::copy, type_of<int>,
               {trace(TraceOp::min, type_of<unsigned>, {distance, steps[rank + 2]})});
}

TraceId window_position(const TraceId* steps, std::size_t rank, TraceId position) {
  return trace(TraceOp::subtract, type_of<int>,
               {position, times_row_length(steps, rank, steps[rank + 1])});
}

TraceId window_size(const TraceId* steps, std::size_t rank) {
  return times_row_length(steps, rank, steps[1]);
}

}  // namespace heddle::detail
