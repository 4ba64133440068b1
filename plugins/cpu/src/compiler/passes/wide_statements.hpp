#pragma once

#include "compiler/ir/function.hpp"

namespace heddle::cpu::passes {

/// Finds the wide statements: those that the workgroup must pass through as a whole. They are the
/// barriers and `group_any`s, whatever holds one, and each exit that the whole workgroup takes from
/// a wide block, with whatever holds that. Needs levels.
ir::NodeMap<bool> find_wide_statements(const ir::Function& function);

}  // namespace heddle::cpu::passes
