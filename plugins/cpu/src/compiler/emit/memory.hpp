#pragma once

#include "compiler/emit/storage.hpp"

namespace heddle::cpu::emit {

/// A read, write, prefetch, gather or scatter, or one of runs. Defines its results.
void emit_access(Lanes& lanes, Storage& storage, const ir::Node& node);

void emit_atomic(Lanes& lanes, Storage& storage, const ir::Node& node);

/// Emits a loop over the active and valid lanes of a gather, a scatter or an atomic operation.
/// `body` gets each lane's number and address, and may use spill arrays from 1 up.
void for_each_address(Lanes& lanes, Storage& storage, const ir::Node& node,
                      const std::function<void(Value lane, Value address)>& body);

}  // namespace heddle::cpu::emit
