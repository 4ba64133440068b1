#pragma once

#include <heddle/sdk/compiler.hpp>

#include "compiler/program.hpp"

namespace heddle::vulkan {

/// Fits a module to a device, or throws `sdk::Error` naming what the device lacks. It does not call
/// the driver.
[[nodiscard]] Program compile(const sdk::CompileRequest& request, const Adapter& adapter);

[[nodiscard]] sdk::Bytes encode(const Program& program);
[[nodiscard]] Program decode(std::span<const std::byte> code);

}  // namespace heddle::vulkan
