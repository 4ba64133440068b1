#include "compiler/read/barriers.hpp"

namespace heddle::cpu::reader {
namespace {

bool spans_workgroups(std::uint64_t scope) {
  return scope == spv::ScopeDevice || scope == spv::ScopeQueueFamily;
}

}  // namespace

bool orders_buffers(const Context& c, Id scope, Id semantics, std::uint32_t ways) {
  const std::uint64_t flags = c.module.bits(semantics);
  return spans_workgroups(c.module.bits(scope)) && (flags & ways) != 0 &&
         (flags & spv::MemorySemanticsUniformMemoryMask) != 0;
}

void order_buffers(Context& c, Id scope, Id semantics, std::uint32_t ways) {
  if (orders_buffers(c, scope, semantics, ways)) c.b.append(ir::Op::fence);
}

bool Barriers::read(Instruction instruction) {
  if (instruction.opcode() == spv::OpMemoryBarrier) {
    order_buffers(c_, instruction[0], instruction[1], acquiring | releasing);
    has_memory_barrier_ |=
        !spans_workgroups(c_.module.bits(instruction[0])) ||
        (c_.module.bits(instruction[1]) & spv::MemorySemanticsWorkgroupMemoryMask) != 0;
    return true;
  }
  if (instruction.opcode() != spv::OpControlBarrier) return false;
  order_buffers(c_, instruction[1], instruction[2], acquiring | releasing);
  if (c_.module.bits(instruction[0]) == spv::ScopeWorkgroup) {
    c_.b.append(ir::Op::barrier);
    has_control_barrier_ = true;
  } else {
    c_.b.function().lockstep = true;
  }
  return true;
}

void Barriers::note_other_instruction() {
  c_.b.function().lockstep |= has_memory_barrier_ && !has_control_barrier_;
  has_memory_barrier_ = has_control_barrier_ = false;
}

}  // namespace heddle::cpu::reader
