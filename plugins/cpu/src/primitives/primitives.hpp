#pragma once

#include <heddle/sdk/device.hpp>

namespace heddle::cpu::primitives {

/// Throws `sdk::Error` for a request that the ABI does not describe.
[[nodiscard]] std::unique_ptr<sdk::Kernel> load(const heddle_primitive_request& request,
                                                std::uint32_t threads);

}  // namespace heddle::cpu::primitives
