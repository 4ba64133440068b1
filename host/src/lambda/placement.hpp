// Decides which steps of a trace get a variable in the GLSL, and which are written where they are
// used, so that the source reads as a person would write it.
#pragma once

#include "trace.hpp"

namespace heddle::detail {

struct StepPlacement {
  enum class Form {
    unused,
    inline_text,  ///< Written out at each use.
    alias,        ///< The same as its operand, since neither ever changes.
    statement     ///< A line of its own; for a value, a variable.
  };

  Form form = Form::unused;
  /// It, or a part of it, is assigned to.
  bool changes = false;
  /// It is a constant that must not be a literal.
  bool pinned = false;
};

[[nodiscard]] std::vector<StepPlacement> place_steps(std::span<const TraceStep> steps);

}  // namespace heddle::detail
