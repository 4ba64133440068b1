#pragma once

#include "compiler/emit/lanes.hpp"

namespace heddle::cpu::emit {

/// Given that the value is a float.
bool holds_halves(const Code& code, Value value);

/// Converts between two widths of float, rounding to the nearest even.
Value convert_float(const Lanes& lanes, Value value, ir::Type from, ir::Type to);

}  // namespace heddle::cpu::emit
