#include "compiler/read/result_uses.hpp"

namespace heddle::cpu::reader {
namespace {

std::uint64_t part_bit(std::uint32_t index) {
  return index < 64 ? std::uint64_t{1} << index : ResultUses::whole;
}

bool reads_memory(spv::Op opcode) {
  return opcode == spv::OpLoad || opcode == spv::OpAtomicFAddEXT ||
         opcode == spv::OpAtomicFMinEXT || opcode == spv::OpAtomicFMaxEXT ||
         (opcode >= spv::OpAtomicLoad && opcode <= spv::OpAtomicXor &&
          opcode != spv::OpAtomicStore);
}

}  // namespace

ResultUses::ResultUses(std::span<const std::uint32_t> words) {
  // A phi can come before the result that it uses.
  for (const Instruction instruction : sdk::shader::Instructions(words)) {
    if (reads_memory(instruction.opcode())) uses_[instruction[1]];
  }
  bool in_code = false;
  for (const Instruction instruction : sdk::shader::Instructions(words)) {
    in_code |= instruction.opcode() == spv::OpLabel;
    if (in_code) note(instruction);
  }
}

void ResultUses::note(Instruction in) {
  std::span<const Id> used = in.operands(reads_memory(in.opcode()) ? 2 : 0);
  switch (in.opcode()) {
    case spv::OpLine:
    case spv::OpSelectionMerge:
    case spv::OpLoopMerge:
    case spv::OpVariable: return;
    case spv::OpCompositeExtract:
      return use(in[2], {in.operands(3).empty() ? whole : part_bit(in[3])});
    case spv::OpVectorShuffle:
      for (const std::uint32_t component : in.operands(4)) {
        use(in[2], {part_bit(component)});
        // The second vector's components follow the first's, of which there are two or more.
        if (in[3] != in[2]) use(in[3], {whole});
      }
      return;
    case spv::OpSelect:
      use(in[2], {whole});
      use(in[3], {whole, in[2], true});
      return use(in[4], {whole, in[2], false});
    case spv::OpExtInst: used = in.operands(4); break;
    case spv::OpSwitch: used = used.first(1); break;
    default: break;
  }
  // Any other literal that happens to equal an id counts as a use of it.
  for (const Id id : used) use(id, {whole});
}

void ResultUses::use(Id result, Use how) {
  const auto found = uses_.find(result);
  if (found == uses_.end()) return;
  Use& known = found->second;
  known = known.parts == 0 ? how : Use{known.parts | how.parts};
}

}  // namespace heddle::cpu::reader
