// The three exports. Names in them are any bytes, and come out as valid UTF-8 text.
#pragma once

#include <heddle/metrics.hpp>

#include "metrics/trace_buffer.hpp"

namespace heddle::detail {

[[nodiscard]] std::string format_json(const Metrics& metrics);
[[nodiscard]] std::string format_prometheus(const Metrics& metrics);

/// `devices` must have been taken after `trace`, so that it has every device of its events.
[[nodiscard]] std::string format_chrome_trace(const RecordedTrace& trace,
                                              const std::vector<DeviceMetrics>& devices);

/// With U+FFFD in place of what is not UTF-8, as in the JSON.
[[nodiscard]] std::string as_utf8(std::string_view bytes);

}  // namespace heddle::detail
