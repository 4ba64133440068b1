// Kernel objects made without the compiler.
#pragma once

#include <functional>

#include <heddle/sdk/error.hpp>
#include <heddle/sdk/values.hpp>

#include "isa.hpp"

namespace heddle::cpu {

/// Compiles LLVM IR to a position-independent object. `body` is the entry function's, where the
/// scratch memory is `%scratch`.
[[nodiscard]] sdk::Bytes assemble(const std::string& declarations, const std::string& body,
                                  Isa isa = Isa::scalar);

/// The error that `action` must throw.
[[nodiscard]] sdk::Error error_of(const std::function<void()>& action);

}  // namespace heddle::cpu
