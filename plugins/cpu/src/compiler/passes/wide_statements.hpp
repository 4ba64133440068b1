#pragma once

#include "compiler/ir/function.hpp"

namespace heddle::cpu::passes {

/// Finds the barriers and `group_any`s, and whatever holds one.
ir::NodeMap<bool> find_barrier_holders(const ir::Function& function);

/// Finds the wide statements: those that the workgroup must pass through as a whole. They are
/// those above, and each exit that the whole workgroup takes from
/// a wide block, with whatever holds that. Needs levels.
ir::NodeMap<bool> find_wide_statements(const ir::Function& function);

}  // namespace heddle::cpu::passes
