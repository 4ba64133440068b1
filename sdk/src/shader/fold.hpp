#pragma once

#include "module.hpp"

namespace heddle::sdk::shader {

/// The bits of specialisation constants, by `SpecId`.
using ConstantValues = std::unordered_map<std::uint32_t, std::uint64_t>;

/// Turns every specialisation constant of a valid module, and every expression over them, into a
/// plain constant with the same id. Those left out of `values` keep their defaults.
[[nodiscard]] Module fold(const Module& module, const ConstantValues& values);

}  // namespace heddle::sdk::shader
