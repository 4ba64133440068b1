// Follows a module's pointers back to the buffers that they point into.
#pragma once

#include "compiler/editor.hpp"

namespace heddle::vulkan {

/// A descriptor set and a binding number.
using Place = std::pair<std::uint32_t, std::uint32_t>;

/// Nothing unless the id is a variable with a binding.
[[nodiscard]] inline std::optional<Place> place_of(const ModuleIndex& module, Id variable) {
  const auto number = module.decoration(variable, spv::DecorationBinding);
  if (!number || module.definition(variable).opcode() != spv::OpVariable) return std::nullopt;
  return Place(module.decoration(variable, spv::DecorationDescriptorSet).value_or(0), *number);
}

/// Whether the result, if it is a pointer, comes from the first operand after it.
[[nodiscard]] constexpr bool derives_pointer(spv::Op opcode) {
  return opcode == spv::OpAccessChain || opcode == spv::OpInBoundsAccessChain ||
         opcode == spv::OpPtrAccessChain || opcode == spv::OpCopyObject;
}

/// Where a pointer to a block comes from.
struct BlockSource {
  Id variable = 0;
  /// The index into an array of blocks, or 0 for none.
  Id element = 0;
};

[[nodiscard]] inline BlockSource trace_block(const ModuleIndex& module, Id pointer) {
  BlockSource source{.variable = pointer};
  while (derives_pointer(module.definition(source.variable).opcode())) {
    const Instruction step = module.definition(source.variable);
    if (!step.operands(3).empty()) source.element = step.operands().back();
    source.variable = step[2];
  }
  return source;
}

}  // namespace heddle::vulkan
