#pragma once

#include "compiler/read/context.hpp"

namespace heddle::cpu::reader {

/// Builds the body of the entry point, with every call inlined.
void read_entry_point(Context& context);

}  // namespace heddle::cpu::reader
