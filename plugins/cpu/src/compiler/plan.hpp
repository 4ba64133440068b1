#pragma once

#include <heddle/sdk/values.hpp>

#include "compiler/ir/function.hpp"
#include "isa.hpp"

namespace heddle::cpu {

/// Tells a user how a kernel was vectorised, and which of its lines take a slow way.
[[nodiscard]] sdk::Pairs describe_plan(const ir::Function& function, Isa isa);

}  // namespace heddle::cpu
