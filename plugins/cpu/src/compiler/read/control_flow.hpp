#pragma once

#include "compiler/read/checks.hpp"

namespace heddle::cpu::reader {

/// Builds the body of the entry point, with every call inlined.
/// `checks` may be null.
void read_entry_point(Context& context, Checks* checks);

}  // namespace heddle::cpu::reader
