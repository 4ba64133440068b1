#include "compiler/bindings.hpp"

#include <algorithm>
#include <set>

#include "compiler/pointers.hpp"

namespace heddle::vulkan {
namespace {

/// The operands that may name a whole block, or array of blocks. All are ids.
std::span<const Id> block_operands(Instruction instruction) {
  if (derives_pointer(instruction.opcode())) return instruction.operands(2).first(1);
  switch (instruction.opcode()) {
    case spv::OpLoad:
    case spv::OpArrayLength: return instruction.operands(2).first(1);
    case spv::OpStore:
    case spv::OpCopyMemory: return instruction.operands().first(2);
    case spv::OpReturnValue: return instruction.operands();
    case spv::OpFunctionCall:
    case spv::OpSelect:
    case spv::OpPhi:
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff: return instruction.operands(2);
    default: return {};
  }
}

struct Use {
  std::set<Id> variables;
  bool measured = false;
};

std::map<Place, Use> find_uses(const ModuleIndex& module) {
  std::map<Place, Use> uses;
  for (const Instruction instruction : module.instructions()) {
    for (const Id operand : block_operands(instruction)) {
      if (const auto place = place_of(module, operand)) uses[*place].variables.insert(operand);
    }
    if (instruction.opcode() == spv::OpArrayLength) {
      const auto place = place_of(module, trace_block(module, instruction[2]).variable);
      if (place) uses[*place].measured = true;
    }
  }
  return uses;
}

}  // namespace

void pack_bindings(Program& program, const sdk::Description& description) {
  Editor editor(program.spirv);
  const std::map<Place, Use> uses = find_uses(editor);
  std::map<Place, std::uint32_t> numbers;
  for (const sdk::Binding& binding : description.bindings) {
    if (binding.kind == HEDDLE_BINDING_PUSH_CONSTANTS) {
      for (const sdk::View& view : binding.views) {
        program.push_constant_size = std::max(program.push_constant_size,
                                              static_cast<std::uint32_t>(round_up(view.size, 4)));
      }
      continue;
    }
    const std::uint32_t slot = program.slot_count++;
    const auto use = uses.find({binding.set, binding.number});
    if (use == uses.end()) continue;
    if (numbers.emplace(use->first, program.bindings.size()).second) {
      program.bindings.push_back({.first_slot = slot,
                                  .count = std::max(binding.array_length, 1U),
                                  .uniform = binding.kind == HEDDLE_BINDING_UNIFORM,
                                  .measured = use->second.measured});
    }
    program.bindings.back().writes |= (binding.access & HEDDLE_ACCESS_WRITE) != 0;
  }

  // Variables that are never used need a number too, clear of the launch block's.
  auto spare_number = static_cast<std::uint32_t>(program.bindings.size()) + 1;
  program.spirv = editor.rewrite([&](Instruction instruction) {
    if (instruction.opcode() == spv::OpDecorate) {
      return instruction[1] == spv::DecorationDescriptorSet ||
             instruction[1] == spv::DecorationBinding;
    }
    if (instruction.opcode() != spv::OpVariable) return false;
    const Id variable = instruction[1];
    const auto place = place_of(editor, variable);
    if (!place) return false;

    const auto number = numbers.find(*place);
    const bool used = number != numbers.end();
    editor.emit(spv::OpDecorate, {variable, spv::DecorationDescriptorSet, 0});
    editor.emit(spv::OpDecorate,
                {variable, spv::DecorationBinding, used ? number->second : spare_number++});
    // SPIR-V lets a driver assume that two variables are different memory.
    if (used && program.bindings[number->second].writes && uses.at(*place).variables.size() > 1 &&
        !editor.decoration(variable, spv::DecorationRestrict) &&
        !editor.decoration(variable, spv::DecorationAliased)) {
      editor.emit(spv::OpDecorate, {variable, spv::DecorationAliased});
    }
    return false;
  });
}

Words alias_all_buffers(const Words& module) {
  Editor editor(module);
  return editor.rewrite([&](Instruction instruction) {
    switch (instruction.opcode()) {
      case spv::OpDecorate: return instruction[1] == spv::DecorationRestrict;
      case spv::OpMemberDecorate: return instruction[2] == spv::DecorationRestrict;
      case spv::OpVariable:
        if (place_of(editor, instruction[1]) &&
            !editor.decoration(instruction[1], spv::DecorationAliased)) {
          editor.emit(spv::OpDecorate, {instruction[1], spv::DecorationAliased});
        }
        return false;
      default: return false;
    }
  });
}

}  // namespace heddle::vulkan
