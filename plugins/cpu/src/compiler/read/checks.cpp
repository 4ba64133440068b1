#include "compiler/read/checks.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/read/barriers.hpp"
#include "compiler/read/instructions.hpp"

namespace heddle::cpu::reader {
namespace {

bool combines_lanes(spv::Op opcode) {
  return opcode == spv::OpGroupNonUniformFAdd || opcode == spv::OpGroupNonUniformFMul;
}

}  // namespace

void Checks::before(Instruction in) {
  switch (in.opcode()) {
    case spv::OpLoad: return accesses.load(in);
    case spv::OpCopyMemory: accesses.access(ProbeKind::read, in[1]); [[fallthrough]];
    case spv::OpStore: return accesses.access(ProbeKind::write, in[0]);
    case spv::OpVectorExtractDynamic: return accesses.subscript("reads", in[2], in[3]);
    case spv::OpVectorInsertDynamic: return accesses.subscript("writes", in[2], in[4]);
    case spv::OpUDiv:
    case spv::OpSDiv:
    case spv::OpUMod:
    case spv::OpSRem:
    case spv::OpSMod: return check_divisor(in[3]);
    case spv::OpMemoryBarrier: return fence(in[0], in[1], true);
    case spv::OpControlBarrier:
      fence(in[1], in[2], false);
      return add_probe(
          c_, {.kind = c_.module.bits(in[0]) == spv::ScopeWorkgroup ? ProbeKind::arrive
                                                                    : ProbeKind::subgroup_barrier});
    case spv::OpExtInst:
      if (is_glsl(in) && (in[3] == GLSLstd450Modf || in[3] == GLSLstd450Frexp)) {
        accesses.access(ProbeKind::write, in[5]);
      }
      return;
    default: break;
  }
  if (!atomic_operation(in.opcode())) return;
  const std::span<const Id> operands = in.operands(in.opcode() == spv::OpAtomicStore ? 0 : 2);
  if ((c_.module.bits(operands[2]) & releasing) != 0) fence(operands[1], operands[2], true);
  accesses.atomic(in);
}

void Checks::after(Instruction in) {
  const spv::Op opcode = in.opcode();
  if (opcode == spv::OpVariable) {
    accesses.name_variable(in);
  } else if (opcode == spv::OpLoad) {
    accesses.mark_loaded(in);
  } else if (opcode == spv::OpAccessChain || opcode == spv::OpInBoundsAccessChain) {
    accesses.follow_chain(in);
  } else if (opcode == spv::OpControlBarrier && c_.module.bits(in[0]) == spv::ScopeWorkgroup) {
    add_probe(c_, {.kind = ProbeKind::depart});
  } else if (finds_nan_ && opcode >= spv::OpFAdd && opcode <= spv::OpDot) {
    check_nan(in, 2);
  } else if (finds_nan_ && (is_glsl(in) || combines_lanes(opcode))) {
    check_nan(in, 4);
  }
}

bool Checks::is_glsl(Instruction in) const {
  return in.opcode() == spv::OpExtInst && c_.module.name(in[2]) == "GLSL.std.450";
}

void Checks::fence(Id scope, Id semantics, bool even_if_local) {
  const bool is_global = orders_buffers(c_, scope, semantics, releasing);
  if (is_global || even_if_local) add_probe(c_, {.kind = ProbeKind::fence, .is_global = is_global});
  accesses.follows_fence |= is_global;
}

void Checks::check_divisor(Id divisor) {
  Number is_zero(c_.b, c_.b.boolean(false));
  for (const Number x : c_.numbers(divisor)) is_zero = is_zero | x.equals(x.bits(0));
  add_probe_if(c_, is_zero,
               {.kind = ProbeKind::division_by_zero, .text = accesses.name_of(divisor)});
}

void Checks::check_nan(Instruction in, std::size_t first_operand) {
  if (!is_float(c_.result_type(in).scalar)) return;
  const Number never(c_.b, c_.b.boolean(false));
  const auto has_nan = [&](Id id, Number found) {
    for (const Number x : c_.numbers(id)) found = found | x.apply(ir::Op::fne, x);
    return found;
  };
  std::optional<Number> was_given;
  for (const Id operand : in.operands(first_operand)) {
    if (is_float(c_.value(operand).type->scalar)) {
      was_given = has_nan(operand, was_given.value_or(never));
    }
  }
  if (was_given && combines_lanes(in.opcode())) {
    const Number lanes(c_.b, c_.b.across(ir::Op::ballot, ir::Type::i64, {*was_given}));
    was_given = ~lanes.equals(lanes.bits(0));
  }
  // Unpacking an integer only uncovers a NaN.
  if (was_given) add_probe_if(c_, has_nan(in[1], never) & ~*was_given, {.kind = ProbeKind::nan});
}

}  // namespace heddle::cpu::reader
