#include "compiler/read/module.hpp"

#include <fmt/core.h>

namespace heddle::cpu::reader {
namespace {

bool holds_matrices(const Type& type) {
  return type.shape == Shape::array ? holds_matrices(*type.element) : type.shape == Shape::matrix;
}

}  // namespace

std::uint64_t literal(std::span<const std::uint32_t> words) {
  return words[0] | (words.size() > 1 ? std::uint64_t{words[1]} << 32 : 0);
}

Module::Module(std::span<const std::uint32_t> words) {
  std::map<std::pair<Id, std::uint32_t>, std::uint32_t> lines;
  std::uint32_t location = 0;
  Routine* routine = nullptr;
  Block* block = nullptr;
  for (const Instruction instruction : sdk::shader::Instructions(words)) {
    switch (instruction.opcode()) {
      case spv::OpLine: {
        const auto [line, is_new] =
            lines.try_emplace({instruction[0], instruction[1]}, locations_.size());
        if (is_new)
          locations_.push_back(fmt::format("{}:{}", name(instruction[0]), instruction[1]));
        location = line->second;
        break;
      }
      case spv::OpNoLine: location = 0; break;
      case spv::OpFunction: routine = &routines_[instruction[1]]; break;
      case spv::OpFunctionParameter: routine->parameters.push_back(instruction[1]); break;
      case spv::OpFunctionEnd:
        block = nullptr;
        location = 0;
        break;
      case spv::OpLabel:
        if (routine->entry == 0) routine->entry = instruction[0];
        block = &blocks_[instruction[0]];
        break;
      default:
        if (block == nullptr) {
          declare(instruction);
        } else {
          add_to_block(*block, {instruction, location});
        }
    }
  }
}

void Module::declare(Instruction instruction) {
  const auto argument = [&](std::size_t index) {
    return instruction.operands(index).empty() ? 0 : instruction[index];
  };
  switch (instruction.opcode()) {
    case spv::OpEntryPoint: entry_point_ = instruction[1]; break;
    case spv::OpExecutionMode: modes_.push_back(instruction); break;
    case spv::OpName: names_.try_emplace(instruction[0], instruction.string(1)); break;
    case spv::OpMemberName:
      member_names_[{instruction[0], instruction[1]}] = instruction.string(2);
      break;
    case spv::OpString:
    case spv::OpExtInstImport: names_[instruction[0]] = instruction.string(1); break;
    case spv::OpDecorate:
      decorations_[{instruction[0], whole, instruction[1]}] = argument(2);
      break;
    case spv::OpMemberDecorate:
      decorations_[{instruction[0], instruction[1], instruction[2]}] = argument(3);
      break;
    case spv::OpTypeVoid: types_[instruction[0]] = structure_type({}); break;
    case spv::OpTypeBool: types_[instruction[0]] = scalar_type(ir::Type::b1); break;
    case spv::OpTypeInt:
      types_[instruction[0]] = scalar_type(ir::integer_type(instruction[1]));
      types_[instruction[0]].is_signed = instruction[2] != 0;
      break;
    case spv::OpTypeFloat:
      types_[instruction[0]] = scalar_type(ir::float_type(instruction[1]));
      break;
    case spv::OpTypeVector:
      types_[instruction[0]] = sequence_type(Shape::vector, type(instruction[1]), instruction[2]);
      break;
    case spv::OpTypeMatrix:
      types_[instruction[0]] = sequence_type(Shape::matrix, type(instruction[1]), instruction[2]);
      break;
    case spv::OpTypeArray: declare_array(instruction, bits(instruction[2])); break;
    case spv::OpTypeRuntimeArray: declare_array(instruction, far_away); break;
    case spv::OpTypeStruct: declare_structure(instruction); break;
    case spv::OpTypePointer: {
      Type& pointer = types_[instruction[0]];
      pointer = pointer_type(type(instruction[2]), static_cast<spv::StorageClass>(instruction[1]));
      pointer.array_stride = decoration(instruction[0], spv::DecorationArrayStride).value_or(0);
      break;
    }
    case spv::OpConstantTrue:
    case spv::OpConstantFalse:
    case spv::OpConstant:
    case spv::OpConstantComposite:
    case spv::OpConstantNull:
    case spv::OpUndef: constants_[instruction[1]] = instruction; break;
    case spv::OpVariable: variables_.push_back(instruction); break;
    default: break;
  }
}

void Module::declare_array(Instruction instruction, std::uint64_t length) {
  Type& array = types_[instruction[0]];
  array = sequence_type(Shape::array, type(instruction[1]), length);
  array.array_stride = decoration(instruction[0], spv::DecorationArrayStride).value_or(0);
}

void Module::declare_structure(Instruction instruction) {
  const Id id = instruction[0];
  std::vector<Member> members;
  bool is_coherent = false;
  for (const Id member_type : instruction.operands(1)) {
    const auto index = static_cast<std::uint32_t>(members.size());
    const auto find = [&](auto kind) { return decoration(id, kind, index); };
    const Layout layout{
        .is_explicit = true,
        .row_major = find(spv::DecorationRowMajor) && holds_matrices(type(member_type)),
        .matrix_stride = find(spv::DecorationMatrixStride).value_or(0)};
    members.push_back({.type = &type(member_type),
                       .layout = layout,
                       .explicit_offset = find(spv::DecorationOffset).value_or(0),
                       .built_in = find(spv::DecorationBuiltIn),
                       .name = member_names_[{id, index}],
                       .is_coherent = find(spv::DecorationCoherent).has_value(),
                       .is_volatile = find(spv::DecorationVolatile).has_value()});
    is_coherent |= members.back().is_coherent || members.back().is_volatile;
  }
  Type& structure = types_[id];
  structure = structure_type(std::move(members));
  structure.is_coherent |= is_coherent;
  structure.is_block = decoration(id, spv::DecorationBlock).has_value();
}

void Module::add_to_block(Block& block, Statement statement) {
  const Instruction instruction = statement.instruction;
  if (instruction.opcode() == spv::OpSelectionMerge || instruction.opcode() == spv::OpLoopMerge) {
    block.merge = instruction;
    return;
  }
  if (instruction.opcode() == spv::OpPhi) {
    for (auto pairs = instruction.operands(2); !pairs.empty(); pairs = pairs.subspan(2)) {
      blocks_[pairs[1]].outputs.push_back({instruction[0], instruction[1], pairs[0]});
    }
  }
  // The newest instruction stands as the terminator until another follows it.
  if (block.terminator.instruction.opcode() != spv::OpNop) {
    block.statements.push_back(block.terminator);
  }
  block.terminator = statement;
}

const Instruction* Module::constant(Id id) const {
  const auto found = constants_.find(id);
  return found == constants_.end() ? nullptr : &found->second;
}

std::uint64_t Module::bits(Id constant) const {
  const Instruction instruction = constants_.at(constant);
  if (instruction.opcode() != spv::OpConstant) return instruction.opcode() == spv::OpConstantTrue;
  return literal(instruction.operands(2)) & all_ones(type(instruction[0]).scalar);
}

std::string_view Module::name(Id id) const {
  const auto found = names_.find(id);
  return found == names_.end() ? std::string_view() : found->second;
}

std::optional<std::uint32_t> Module::decoration(Id id, spv::Decoration kind,
                                                std::uint32_t member) const {
  const auto found = decorations_.find({id, member, kind});
  return found == decorations_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace heddle::cpu::reader
