#include "compiler/read/usage.hpp"

namespace heddle::cpu::reader {

Usage::Usage(const Module& module, std::span<const std::uint32_t> words)
    : mentions_(words[sdk::shader::id_bound_word]) {
  Id block = 0;
  for (const Instruction instruction : sdk::shader::Instructions(words)) {
    if (instruction.opcode() == spv::OpLabel) block = instruction[0];
    if (block != 0 && instruction.opcode() != spv::OpLine) count_mentions(instruction, block);
    follow_pointers(module, instruction);
  }
}

Id Usage::fixed_contents(Id variable) const {
  const auto found = contents_.find(variable);
  return found == contents_.end() ? 0 : found->second;
}

/// A literal that happens to equal an id counts too, which errs on the safe side.
void Usage::count_mentions(Instruction instruction, Id block) {
  for (const std::uint32_t word : instruction.operands()) {
    if (word >= mentions_.size()) continue;
    Mentions& mentions = mentions_[word];
    mentions.count += mentions.count == 0 || mentions.block == block ? 1 : 2;
    mentions.block = block;
  }
}

void Usage::follow_pointers(const Module& module, Instruction instruction) {
  const auto constant_or_none = [&](Id id) { return module.constant(id) != nullptr ? id : 0; };
  switch (instruction.opcode()) {
    case spv::OpVariable: {
      const Shape shape = module.type(instruction[0]).element->shape;
      const bool is_private =
          instruction[2] == spv::StorageClassFunction || instruction[2] == spv::StorageClassPrivate;
      if (!is_private || shape < Shape::matrix || shape > Shape::structure) break;
      roots_[instruction[1]] = instruction[1];
      if (!instruction.operands(3).empty()) {
        note_write(instruction[1], constant_or_none(instruction[3]));
      }
      break;
    }
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
    case spv::OpCopyObject:
      if (roots_.contains(instruction[2])) roots_.emplace(instruction[1], roots_[instruction[2]]);
      break;
    case spv::OpStore: note_write(instruction[0], constant_or_none(instruction[1])); break;
    case spv::OpCopyMemory: note_write(instruction[0], 0); break;
    case spv::OpFunctionCall:
    case spv::OpExtInst:
      for (const Id argument : instruction.operands(3)) note_write(argument, 0);
      break;
    default: break;
  }
}

void Usage::note_write(Id pointer, Id constant) {
  const auto root = roots_.find(pointer);
  if (root == roots_.end()) return;
  Id& contents = contents_.try_emplace(root->second, constant).first->second;
  if (contents != constant || root->second != pointer) contents = 0;
}

}  // namespace heddle::cpu::reader
