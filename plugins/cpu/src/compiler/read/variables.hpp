// Gives each variable its object and its first value.
#pragma once

#include <heddle/sdk/description.hpp>

#include "compiler/read/context.hpp"

namespace heddle::cpu::reader {

/// Buffers, push constants, built-in inputs, and shared and private variables.
void declare_globals(Context& context, const sdk::Description& description);

/// A variable with Function or Private storage.
void declare_private(Context& context, Instruction variable);

}  // namespace heddle::cpu::reader
