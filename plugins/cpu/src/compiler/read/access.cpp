// Instructions that make, compare and follow pointers.
#include "compiler/read/instructions.hpp"
#include "compiler/read/variables.hpp"

namespace heddle::cpu::reader {
namespace {

using ir::Op;

/// The pointer at an operand, once its objects are marked as the memory operands ask.
const Pointer& accessed(Context& c, Instruction instruction, std::size_t operand,
                        std::size_t flags_operand) {
  const Pointer& pointer = c.pointer(instruction[operand]);
  if (instruction.operands(flags_operand).empty()) return pointer;
  constexpr std::uint32_t seen_by_others =
      std::uint32_t{spv::MemoryAccessVolatileMask} | spv::MemoryAccessNonPrivatePointerMask;
  const std::uint32_t flags = instruction[flags_operand];
  for (const Target& target : pointer.targets) {
    ir::Object& object = c.b.function().objects[target.address.object];
    object.coherent |= object.space == ir::Space::storage && (flags & seen_by_others) != 0;
    c.b.function().lockstep |=
        object.space == ir::Space::shared && (flags & spv::MemoryAccessVolatileMask) != 0;
  }
  return pointer;
}

Pointer follow(Context& c, const Pointer& base, std::span<const Id> indices) {
  if (indices.empty()) return base;
  Pointer pointer = c.memory.part(base, c.number(indices[0]));
  for (const Id index : indices.subspan(1)) pointer = c.memory.part(pointer, c.number(index));
  return pointer;
}

Number array_length(Context& c, const Pointer& block, std::uint32_t member) {
  const Part array = part_of(*block.type, block.layout, member);
  Number length = c.u32(0);
  for (const Target& target : block.targets) {
    const Number size(c.b, c.b.object_size(target.address.object));
    const Number start = size.bits(array.offset);
    const Number count = (size.apply(Op::umax, start) - start)
                             .apply(Op::udiv, size.bits(stride(*array.type, array.layout)))
                             .apply(Op::umin, size.bits(all_ones(ir::Type::i32)));
    length = Number(c.b, target.condition).choose(count.resize(ir::Type::i32), length);
  }
  return length;
}

Number compare_pointers(Context& c, Instruction instruction) {
  const Value& first = c.value(instruction[2]);
  const ir::Nodes x = c.memory.flatten(first);
  const ir::Nodes y = c.memory.flatten(c.value(instruction[3]));
  const Number distance(c.b, c.b.binary(Op::sub, x[1], y[1]));
  if (instruction.opcode() == spv::OpPtrDiff) {
    return (distance / distance.bits(Memory::step(first)))
        .resize(c.result_type(instruction).scalar);
  }
  const Number same =
      Number(c.b, c.b.binary(Op::eq, x[0], y[0])) & distance.equals(distance.bits(0));
  return instruction.opcode() == spv::OpPtrEqual ? same : ~same;
}

}  // namespace

bool read_access(Context& c, Instruction instruction) {
  switch (instruction.opcode()) {
    case spv::OpVariable: declare_private(c, instruction); break;
    case spv::OpLoad: c.define(instruction, c.memory.load(accessed(c, instruction, 2, 3))); break;
    case spv::OpStore:
      if (c.usage.fixed_contents(instruction[0]) != 0) break;
      c.memory.store(accessed(c, instruction, 0, 2), c.value(instruction[1]));
      break;
    case spv::OpCopyMemory:
      c.memory.copy(accessed(c, instruction, 0, 2), accessed(c, instruction, 1, 2));
      break;
    case spv::OpAccessChain:
    case spv::OpInBoundsAccessChain:
      c.define(instruction, follow(c, c.pointer(instruction[2]), instruction.operands(3)));
      break;
    case spv::OpPtrAccessChain: {
      const Pointer base = c.memory.advance(c.value(instruction[2]), c.number(instruction[3]));
      c.define(instruction, follow(c, base, instruction.operands(4)));
      break;
    }
    case spv::OpArrayLength:
      c.define(instruction, Numbers{array_length(c, c.pointer(instruction[2]), instruction[3])});
      break;
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff: c.define(instruction, Numbers{compare_pointers(c, instruction)}); break;
    default: return false;
  }
  return true;
}

}  // namespace heddle::cpu::reader
