#include "compiler/editor.hpp"

#include <cstring>

namespace heddle::vulkan {
namespace {

Words joined(Words first, std::span<const std::uint32_t> rest) {
  for (const std::uint32_t word : rest) first.push_back(word);
  return first;
}

}  // namespace

Words literal(std::string_view text) {
  Words words(text.size() / sizeof(std::uint32_t) + 1);
  std::memcpy(words.data(), text.data(), text.size());
  return words;
}

ModuleIndex::ModuleIndex(std::span<const std::uint32_t> module)
    : module_(module), definitions_(module[sdk::shader::id_bound_word]) {
  for (const Instruction instruction : instructions()) {
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(instruction.opcode(), &has_result, &has_type);
    if (has_result) definitions_.at(instruction[has_type ? 1 : 0]) = instruction;
    if (instruction.opcode() == spv::OpEntryPoint) entry_point_ = instruction;
    if (instruction.opcode() == spv::OpDecorate) {
      decorations_[{instruction[0], instruction[1]}] =
          instruction.operands(2).empty() ? 0 : instruction[2];
    }
    if (instruction.opcode() == spv::OpGroupDecorate) {
      for (auto from = decorations_.lower_bound({instruction[0], 0});
           from != decorations_.end() && from->first.first == instruction[0]; ++from) {
        for (const Id target : instruction.operands(1)) {
          decorations_[{target, from->first.second}] = from->second;
        }
      }
    }
  }
}

Instruction ModuleIndex::scalar_of(Id type) const {
  const Instruction whole = definition(type);
  return whole.opcode() == spv::OpTypeVector ? definition(whole[1]) : whole;
}

std::optional<std::uint64_t> ModuleIndex::constant_bits(Id value) const {
  const Instruction constant = definition(value);
  if (constant.opcode() == spv::OpConstantNull) return 0;
  if (constant.opcode() != spv::OpConstant) return std::nullopt;
  const std::uint64_t high = constant.operands(3).empty() ? 0 : constant[3];
  return high << 32 | constant[2];
}

std::optional<std::uint32_t> ModuleIndex::decoration(Id target, spv::Decoration kind) const {
  const auto found = decorations_.find({target, kind});
  return found != decorations_.end() ? std::optional(found->second) : std::nullopt;
}

Editor::Editor(std::span<const std::uint32_t> module)
    : ModuleIndex(module), id_bound_(module[sdk::shader::id_bound_word]) {
  for (const Instruction instruction : instructions()) {
    switch (instruction.opcode()) {
      case spv::OpTypeBool:
      case spv::OpTypeInt:
      case spv::OpTypeFloat:
      case spv::OpTypeVector:
      case spv::OpTypePointer:
        interned_.emplace(joined({instruction.opcode()}, instruction.operands(1)), instruction[0]);
        break;
      case spv::OpExtInstImport:
        if (instruction.string(1) == "GLSL.std.450") glsl_import_ = instruction[0];
        break;
      case spv::OpFunction: return;
      default: break;
    }
  }
}

Words Editor::rewrite(const std::function<bool(Instruction)>& replace) {
  for (const Instruction instruction : instructions()) {
    in_functions_ |= instruction.opcode() == spv::OpFunction;
    if (!replace(instruction)) sdk::shader::append(section_for(instruction.opcode()), instruction);
  }
  Words module = joined({}, module_.first(sdk::shader::header_words));
  module[sdk::shader::id_bound_word] = id_bound_;
  for (const Words& section : sections_)
    module.insert(module.end(), section.begin(), section.end());
  return module;
}

Words& Editor::section_for(spv::Op opcode) {
  switch (opcode) {
    case spv::OpCapability: return sections_[capabilities];
    case spv::OpExtension: return sections_[extensions];
    case spv::OpExtInstImport: return sections_[imports];
    case spv::OpMemoryModel:
    case spv::OpEntryPoint: return sections_[entry];
    case spv::OpExecutionMode:
    case spv::OpExecutionModeId: return sections_[modes];
    case spv::OpString:
    case spv::OpSource:
    case spv::OpSourceContinued:
    case spv::OpSourceExtension:
    case spv::OpName:
    case spv::OpMemberName:
    case spv::OpModuleProcessed: return sections_[debug];
    case spv::OpDecorate:
    case spv::OpDecorateId:
    case spv::OpDecorateString:
    case spv::OpMemberDecorate:
    case spv::OpMemberDecorateString:
    case spv::OpDecorationGroup:
    case spv::OpGroupDecorate:
    case spv::OpGroupMemberDecorate: return sections_[annotations];
    default: return sections_[in_functions_ ? functions : globals];
  }
}

void Editor::emit(spv::Op opcode, const Words& operands) {
  sdk::shader::append(section_for(opcode), opcode, operands);
}

void Editor::emit_with(Instruction instruction, std::size_t operand, std::uint32_t value) {
  Words operands = joined({}, instruction.operands());
  operands.at(operand) = value;
  emit(instruction.opcode(), operands);
}

Id Editor::compute(spv::Op opcode, Id result_type, const Words& operands) {
  const Id result = new_id();
  emit(opcode, joined({result_type, result}, operands));
  return result;
}

Id Editor::compute_glsl(std::uint32_t function, Id result_type, const Words& operands) {
  if (glsl_import_ == 0) {
    glsl_import_ = new_id();
    emit(spv::OpExtInstImport, joined({glsl_import_}, literal("GLSL.std.450")));
  }
  return compute(spv::OpExtInst, result_type, joined({glsl_import_, function}, operands));
}

void Editor::declare(spv::Op opcode, const Words& operands) {
  sdk::shader::append(sections_[added_globals], opcode, operands);
}

Id Editor::type(spv::Op opcode, const Words& operands) {
  const auto [found, added] = interned_.emplace(joined({opcode}, operands), id_bound_);
  if (added) declare(opcode, joined({new_id()}, operands));
  return found->second;
}

Id Editor::bool_type_like(Id other_type) {
  const Id scalar = type(spv::OpTypeBool, {});
  const Instruction other = definition(other_type);
  return other.opcode() == spv::OpTypeVector ? type(spv::OpTypeVector, {scalar, other[2]}) : scalar;
}

Id Editor::intern_constant(spv::Op opcode, Id constant_type, const Words& operands) {
  const auto [found, added] =
      interned_.emplace(joined({opcode, constant_type}, operands), id_bound_);
  if (added) declare(opcode, joined({constant_type, new_id()}, operands));
  return found->second;
}

Id Editor::uint_constant(std::uint32_t value) {
  return intern_constant(spv::OpConstant, uint_type(), {value});
}

Id Editor::constant(Id constant_type, std::uint64_t bits) {
  const Instruction whole = definition(constant_type);
  if (whole.opcode() == spv::OpTypeVector) {
    return intern_constant(spv::OpConstantComposite, constant_type,
                           Words(whole[2], constant(whole[1], bits)));
  }
  const std::uint32_t width = whole[1];
  Words words{static_cast<std::uint32_t>(bits)};
  if (width > 32) words.push_back(static_cast<std::uint32_t>(bits >> 32));
  if (width < 32) {
    // A narrow literal fills its word: with its sign if it is a signed integer, or else with zeros.
    const std::uint32_t high = ~0U << width;
    const bool negative =
        whole.opcode() == spv::OpTypeInt && whole[2] != 0 && (bits >> (width - 1) & 1) != 0;
    words[0] = negative ? words[0] | high : words[0] & ~high;
  }
  return intern_constant(spv::OpConstant, constant_type, words);
}

}  // namespace heddle::vulkan
