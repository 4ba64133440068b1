#pragma once

#include "compiler/emit/storage.hpp"

namespace heddle::cpu::emit {

/// Emits a function's statements. `emit_simple` is called for all that are not control flow.
void emit_control_flow(Lanes& lanes, Storage& storage, const ir::Function& function,
                       const std::function<void(const ir::Node&)>& emit_simple);

}  // namespace heddle::cpu::emit
