#include "metrics/timeline.hpp"

#include <algorithm>
#include <map>
#include <queue>

#include <fmt/core.h>

namespace heddle::detail {
namespace {

/// Events that belong together, in the order that a viewer should list them.
struct TrackFamily {
  enum class Kind { kernels, transfers, host_transfers, compiles };

  std::uint32_t device = 0;
  Kind kind = Kind::kernels;
  std::uint32_t queue = 0;

  auto operator<=>(const TrackFamily&) const = default;

  [[nodiscard]] std::string name() const {
    switch (kind) {
      case Kind::kernels: return fmt::format("queue {} kernels", queue);
      case Kind::transfers: return fmt::format("queue {} transfers", queue);
      case Kind::host_transfers: return "host transfers";
      case Kind::compiles: break;
    }
    return "compiles";
  }
};

std::optional<std::pair<TrackFamily, TimeSpan>> place_of(const TracedEvent& event) {
  using Kind = TrackFamily::Kind;
  if (const auto* launch = std::get_if<TracedLaunch>(&event.what)) {
    return {{{event.device, Kind::kernels, launch->record.queue}, launch->record.span}};
  }
  if (const auto* transfer = std::get_if<TransferRecord>(&event.what)) {
    const Kind kind = transfer->queue ? Kind::transfers : Kind::host_transfers;
    return {{{event.device, kind, transfer->queue.value_or(0)}, transfer->span}};
  }
  if (const auto* compile = std::get_if<TracedCompile>(&event.what)) {
    return {{{event.device, Kind::compiles}, compile->span}};
  }
  return std::nullopt;
}

template <typename T>
using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

/// Puts each slice, in the order of beginnings, on the first track that is free.
void add_tracks(const TrackFamily& family, const std::vector<TimelineSlice>& slices,
                std::vector<TimelineTrack>& tracks) {
  const std::size_t first = tracks.size();
  LeastFirst<std::pair<std::int64_t, std::size_t>> busy_until;
  LeastFirst<std::size_t> vacant;
  for (const TimelineSlice& slice : slices) {
    for (; !busy_until.empty() && busy_until.top().first <= slice.begin; busy_until.pop()) {
      vacant.push(busy_until.top().second);
    }
    if (vacant.empty()) {
      const std::size_t number = tracks.size() - first + 1;
      vacant.push(tracks.size());
      tracks.push_back({family.device, number == 1
                                           ? family.name()
                                           : fmt::format("{} ({})", family.name(), number)});
    }
    std::vector<TimelineSlice>& track = tracks[vacant.top()].slices;
    // The format has fractions of microseconds, whose rounding makes slices that touch overlap.
    if (!track.empty() && track.back().length > 0 &&
        track.back().begin + track.back().length == slice.begin) {
      --track.back().length;
    }
    track.push_back(slice);
    busy_until.emplace(slice.begin + slice.length, vacant.top());
    vacant.pop();
  }
}

}  // namespace

Timeline lay_out_timeline(const RecordedTrace& trace) {
  Timeline timeline{.origin = trace.started};
  std::map<TrackFamily, std::vector<TimelineSlice>> families;
  for (const TracedEvent& event : trace.events) {
    if (const auto place = place_of(event)) {
      const auto& [family, span] = *place;
      families[family].push_back({&event, span.begin, span.length().count()});
      timeline.origin = std::min(timeline.origin, span.begin);
    } else {
      timeline.origin = std::min(timeline.origin, std::get<TracedMemory>(event.what).time);
    }
  }
  for (auto& [family, slices] : families) {
    for (TimelineSlice& slice : slices) slice.begin -= timeline.origin;
    std::ranges::stable_sort(slices, {}, &TimelineSlice::begin);
    add_tracks(family, slices, timeline.tracks);
  }
  return timeline;
}

}  // namespace heddle::detail
