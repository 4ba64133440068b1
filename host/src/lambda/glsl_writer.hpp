#pragma once

#include <string>

#include <heddle/grid.hpp>

#include "trace.hpp"

namespace heddle::detail {

/// A compute shader whose parameters, by position, are the trace's buffers and then its arguments.
[[nodiscard]] std::string write_glsl(std::span<const TraceStep> steps, Dim3 block);

}  // namespace heddle::detail
