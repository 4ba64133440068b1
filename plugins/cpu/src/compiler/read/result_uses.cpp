// A literal that happens to equal an id can count as a use of it.
#include "compiler/read/result_uses.hpp"

namespace heddle::cpu::reader {
namespace {

bool reads_memory(spv::Op opcode) {
  return opcode == spv::OpLoad || opcode == spv::OpAtomicFAddEXT ||
         opcode == spv::OpAtomicFMinEXT || opcode == spv::OpAtomicFMaxEXT ||
         (opcode >= spv::OpAtomicLoad && opcode <= spv::OpAtomicXor &&
          opcode != spv::OpAtomicStore);
}

/// The operands that an instruction computes its result from, if it does only that.
std::span<const Id> computed_from(Instruction in) {
  const spv::Op opcode = in.opcode();
  if (opcode == spv::OpExtInst) return in.operands(4);
  if (opcode == spv::OpCompositeExtract) return in.operands(2).first(1);
  if (opcode == spv::OpVectorShuffle || opcode == spv::OpCompositeInsert) {
    return in.operands(2).first(2);
  }
  const bool computes =
      opcode == spv::OpPhi ||
      (opcode >= spv::OpVectorExtractDynamic && opcode <= spv::OpTranspose) ||
      (opcode >= spv::OpConvertFToU && opcode <= spv::OpBitCount) ||
      (opcode >= spv::OpGroupNonUniformElect && opcode <= spv::OpGroupNonUniformQuadSwap);
  return computes ? in.operands(2) : std::span<const Id>();
}

}  // namespace

ResultUses::ResultUses(std::span<const std::uint32_t> words) {
  std::vector<Id> pending;
  for (const Instruction instruction : sdk::shader::Instructions(words)) {
    if (reads_memory(instruction.opcode())) uses_[instruction[1]];
    note_flow(instruction, pending);
  }
  // Apart, since a phi can come before the result that it uses.
  bool in_code = false;
  for (const Instruction instruction : sdk::shader::Instructions(words)) {
    in_code |= instruction.opcode() == spv::OpLabel;
    if (in_code) note_uses(instruction);
  }
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (!deciding_.insert(id).second) continue;
    pending.insert(pending.end(), sources_[id].begin(), sources_[id].end());
  }
}

/// What crosses a call is taken to decide.
void ResultUses::note_flow(Instruction in, std::vector<Id>& decisions) {
  const auto root = [&](Id pointer) { return roots_.try_emplace(pointer, pointer).first->second; };
  switch (in.opcode()) {
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain: roots_[in[1]] = root(in[2]); return;
    case spv::OpLoad: return sources_[in[1]].push_back(root(in[2]));
    case spv::OpStore: return sources_[root(in[0])].push_back(in[1]);
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpReturnValue: return decisions.push_back(in[0]);
    case spv::OpFunctionParameter: return decisions.push_back(in[1]);
    case spv::OpFunctionCall:
      for (const Id argument : in.operands(3)) decisions.push_back(root(argument));
      return;
    default:
      for (const Id operand : computed_from(in)) sources_[in[1]].push_back(operand);
  }
}

void ResultUses::note_uses(Instruction in) {
  std::span<const Id> used = computed_from(in);
  switch (in.opcode()) {
    case spv::OpLine:
    case spv::OpSelectionMerge:
    case spv::OpLoopMerge:
    case spv::OpVariable: return;
    case spv::OpSelect:
      use(in[2], {true});
      use(in[3], {true, in[2], true});
      return use(in[4], {true, in[2], false});
    case spv::OpSwitch: return use(in[0], {true});
    case spv::OpExtInst: break;
    default:
      if (used.empty()) used = in.operands(reads_memory(in.opcode()) ? 2 : 0);
  }
  for (const Id id : used) use(id, {true});
}

void ResultUses::use(Id result, Use how) {
  const auto found = uses_.find(result);
  if (found != uses_.end()) found->second = found->second.is_used ? Use{true} : how;
}

}  // namespace heddle::cpu::reader
