#pragma once

#include <heddle/sdk/values.hpp>

#include "fold.hpp"

namespace heddle::sdk::shader {

/// glslang's limit for each axis. It is for the device to refuse a workgroup, naming its own limit.
inline constexpr int any_workgroup_size = 1 << 30;

/// The `SpecId` that the front end gives an axis which GLSL source leaves open, so that
/// `gl_WorkGroupSize` follows a configured block. Users never see these constants.
constexpr std::uint32_t open_axis_id(std::uint32_t axis) { return 0x7FFFFF00 + axis; }

/// The `SpecId` of the constant that sets each axis of the workgroup size, where one does.
[[nodiscard]] std::array<std::optional<std::uint32_t>, 3> axis_constants(const Module& module);

/// Gives the block's size to each axis' constant that has no value yet.
void apply_block(const Module& module, Dim3 block, ConstantValues& values);

/// The workgroup size of a module with no specialisation constants.
[[nodiscard]] Dim3 workgroup_size(const Module& module);

/// The module with a literal `LocalSize` as the only statement of its workgroup size.
[[nodiscard]] Words with_local_size(const Module& module, Dim3 size);

}  // namespace heddle::sdk::shader
