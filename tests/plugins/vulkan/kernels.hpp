// Makes kernels and dispatches for tests, and looks inside the former.
#pragma once

#include <algorithm>

#include <heddle/sdk/queue.hpp>
#include <heddle/sdk/shader/front_end.hpp>

#include "compiler/editor.hpp"

namespace heddle::vulkan {

inline const std::string all_types =
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n";

/// A kernel of `size` invocations, with `i` and a buffer of words `y` at binding 0.
inline std::string shader(const std::string& declarations, const std::string& body, int size = 1) {
  return declarations + "\nlayout(local_size_x = " + std::to_string(size) +
         ") in;\nlayout(binding = 0) buffer Y { uint y[]; };\n"
         "void main() { uint i = gl_GlobalInvocationID.x; " +
         body + " }\n";
}

/// `body` is GLSL without its `#version`.
inline sdk::Translation translate(const std::string& body) {
  return sdk::shader::translate(
      {.language = "glsl", .source_name = "test.comp", .source = "#version 450\n" + body});
}

/// How many instructions have this opcode and, if one is given, this value as an operand.
inline std::size_t count(const Words& module, spv::Op opcode, std::size_t operand = 0,
                         std::optional<std::uint32_t> value = {}) {
  return std::ranges::count_if(Instructions(module), [&](Instruction instruction) {
    return instruction.opcode() == opcode && (!value || instruction[operand] == *value);
  });
}

/// A whole launch. The spans must outlive it.
inline sdk::Dispatch dispatch(sdk::Kernel* kernel, std::span<const sdk::Slot> slots,
                              std::span<const std::uint32_t> scalars = {},
                              sdk::Dim3 groups = {1, 1, 1}) {
  return {.kernel = kernel,
          .slots = slots,
          .scalars = std::as_bytes(scalars),
          .group_count = groups,
          .grid = groups};
}

}  // namespace heddle::vulkan
