#pragma once

#include <heddle/sdk/shader/front_end.hpp>

#include "compiler/ir/function.hpp"

namespace heddle::cpu {

/// Translates a shader's entry point, with every call inlined. Each variable is an object, and a
/// value may still be used outside the body that defines it, until `close_scopes` has run.
/// Throws `sdk::Error`, naming anything that the CPU cannot run.
[[nodiscard]] ir::Function read(const sdk::shader::Shader& shader, std::uint32_t subgroup_size,
                                sdk::Check checking = sdk::Check::off);

}  // namespace heddle::cpu
