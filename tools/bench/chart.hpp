#pragma once

#include "bench/report.hpp"

namespace heddle::bench {

/// An SVG picture with a bar for each ratio in the report, on a logarithmic scale.
std::string to_chart(const Report& report);

}  // namespace heddle::bench
