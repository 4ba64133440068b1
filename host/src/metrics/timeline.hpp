// Lays a trace's events out on tracks.
#pragma once

#include "metrics/trace_buffer.hpp"

namespace heddle::detail {

/// One event's place. Times are in nanoseconds from the timeline's origin.
struct TimelineSlice {
  const TracedEvent* event = nullptr;
  std::int64_t begin = 0;
  std::int64_t length = 0;
};

/// Slices that do not overlap, in order.
struct TimelineTrack {
  std::uint32_t device = 0;
  std::string name;
  std::vector<TimelineSlice> slices;
};

struct Timeline {
  /// When tracing started, or when the first work that it caught began if that was earlier.
  std::int64_t origin = 0;
  std::vector<TimelineTrack> tracks;
};

/// Gives each queue's kernels, each queue's transfers, the host's transfers and the compiles a
/// track for each device, and as many more as it takes to keep slices from overlapping: a viewer
/// drops or misdraws those that overlap without nesting. The result points into `trace`.
[[nodiscard]] Timeline lay_out_timeline(const RecordedTrace& trace);

}  // namespace heddle::detail
