#pragma once

#include <span>

#include "probes.hpp"

namespace heddle::cpu {

/// Empty for a table with no probe.
[[nodiscard]] sdk::Bytes pack(const ProbeTable& table);
[[nodiscard]] ProbeTable unpack_probes(std::span<const std::byte> bytes);

}  // namespace heddle::cpu
