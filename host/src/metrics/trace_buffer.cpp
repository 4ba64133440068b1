#include "metrics/trace_buffer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <heddle/error.hpp>

namespace heddle::detail {

void TraceBuffer::start(std::size_t max_events) {
  if (max_events == 0) {
    throw Error(ErrorCode::invalid_argument, "a trace must keep at least one event");
  }
  if (max_events > largest) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("a trace cannot keep {} events: the limit is {}", max_events, largest));
  }
  // Made, and the old one freed, outside the lock that recorders wait for.
  RecordedTrace fresh{.started = meter_now()};
  fresh.events.reserve(max_events);
  const std::lock_guard lock(mutex_);
  std::swap(trace_, fresh);
  limit_ = max_events;
  oldest_ = 0;
  on_ = true;
}

void TraceBuffer::stop() {
  const std::lock_guard lock(mutex_);
  on_ = false;
}

void TraceBuffer::add(TracedEvent event) noexcept {
  const std::lock_guard lock(mutex_);
  if (!on()) return;
  if (trace_.events.size() < limit_) {
    trace_.events.push_back(std::move(event));
    return;
  }
  trace_.events[oldest_] = std::move(event);
  if (++oldest_ == limit_) oldest_ = 0;
  ++trace_.dropped;
}

void TraceBuffer::lose() noexcept {
  const std::lock_guard lock(mutex_);
  if (on()) ++trace_.dropped;
}

RecordedTrace TraceBuffer::copy() const {
  std::unique_lock lock(mutex_);
  RecordedTrace result = trace_;
  const auto oldest = result.events.begin() + static_cast<std::ptrdiff_t>(oldest_);
  lock.unlock();
  std::ranges::rotate(result.events, oldest);
  return result;
}

}  // namespace heddle::detail
