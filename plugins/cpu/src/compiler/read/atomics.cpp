#include "compiler/read/barriers.hpp"
#include "compiler/read/instructions.hpp"

namespace heddle::cpu::reader {

using ir::Op;

std::optional<Op> atomic_operation(spv::Op opcode) {
  switch (opcode) {
    case spv::OpAtomicLoad: return Op::load;
    case spv::OpAtomicStore:
    case spv::OpAtomicExchange: return Op::store;
    case spv::OpAtomicCompareExchange: return Op::eq;
    case spv::OpAtomicIIncrement:
    case spv::OpAtomicIDecrement:
    case spv::OpAtomicIAdd:
    case spv::OpAtomicISub: return Op::add;
    case spv::OpAtomicSMin: return Op::smin;
    case spv::OpAtomicUMin: return Op::umin;
    case spv::OpAtomicSMax: return Op::smax;
    case spv::OpAtomicUMax: return Op::umax;
    case spv::OpAtomicAnd: return Op::bit_and;
    case spv::OpAtomicOr: return Op::bit_or;
    case spv::OpAtomicXor: return Op::bit_xor;
    case spv::OpAtomicFAddEXT: return Op::fadd;
    case spv::OpAtomicFMinEXT: return Op::fmin;
    case spv::OpAtomicFMaxEXT: return Op::fmax;
    default: return std::nullopt;
  }
}

namespace {

Number operand_of(Context& c, Instruction in, Number zero) {
  switch (in.opcode()) {
    case spv::OpAtomicLoad: return zero;
    case spv::OpAtomicStore: return c.number(in[3]);
    case spv::OpAtomicCompareExchange: return c.number(in[6]);
    case spv::OpAtomicIIncrement: return zero.bits(1);
    case spv::OpAtomicIDecrement: return ~zero;
    case spv::OpAtomicISub: return -c.number(in[5]);
    default: return c.number(in[5]);
  }
}

}  // namespace

bool read_atomic(Context& c, Instruction in) {
  const std::optional<Op> combine = atomic_operation(in.opcode());
  if (!combine) return false;
  const bool has_result = in.opcode() != spv::OpAtomicStore;
  const std::span<const Id> operands = in.operands(has_result ? 2 : 0);
  const Pointer& pointer = c.pointer(operands[0]);
  const Number zero(c.b, c.b.constant(pointer.type->scalar, 0));
  const Number value = operand_of(c, in, zero);
  const Number comparator = combine == Op::eq ? c.number(in[7]) : zero;

  order_buffers(c, operands[1], operands[2], releasing);
  ir::Nodes old = c.memory.visit(pointer, leaves(*pointer.type), [&](const ir::Address& address) {
    ir::Object& object = c.b.function().objects[address.object];
    object.coherent |= object.space == ir::Space::storage;
    return ir::Nodes{c.b.atomic(*combine, address, value, comparator)};
  });
  order_buffers(c, operands[1], operands[2], acquiring);
  if (has_result) c.define(in, Value{.scalars = std::move(old)});
  return true;
}

}  // namespace heddle::cpu::reader
