#pragma once

#include "compiler/emit/lanes.hpp"

namespace heddle::cpu::emit {

/// A ballot, shuffle, reduction or scan over the active lanes.
Value emit_across_lanes(Lanes& lanes, const ir::Node& node);

}  // namespace heddle::cpu::emit
