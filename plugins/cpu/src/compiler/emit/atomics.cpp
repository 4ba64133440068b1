// One thread runs a whole workgroup, so only buffers need the machine's atomic instructions.
#include "compiler/emit/arithmetic.hpp"
#include "compiler/emit/memory.hpp"

namespace heddle::cpu::emit {
namespace {

using ir::Node;
using ir::Op;

constexpr LLVMAtomicOrdering ordering = LLVMAtomicOrderingSequentiallyConsistent;

LLVMAtomicRMWBinOp machine_operation(Op combine) {
  switch (combine) {
    case Op::add: return LLVMAtomicRMWBinOpAdd;
    case Op::sub: return LLVMAtomicRMWBinOpSub;
    case Op::bit_and: return LLVMAtomicRMWBinOpAnd;
    case Op::bit_or: return LLVMAtomicRMWBinOpOr;
    case Op::bit_xor: return LLVMAtomicRMWBinOpXor;
    case Op::umin: return LLVMAtomicRMWBinOpUMin;
    case Op::umax: return LLVMAtomicRMWBinOpUMax;
    case Op::smin: return LLVMAtomicRMWBinOpMin;
    case Op::smax: return LLVMAtomicRMWBinOpMax;
    case Op::fadd: return LLVMAtomicRMWBinOpFAdd;
    case Op::fmin: return LLVMAtomicRMWBinOpFMin;
    case Op::fmax: return LLVMAtomicRMWBinOpFMax;
    default: return LLVMAtomicRMWBinOpXchg;
  }
}

Value update_atomically(const Lanes& lanes, const Node& node, Value place, Value value,
                        Value comparator) {
  const Code& code = lanes.code;
  LLVMTypeRef held = LLVMTypeOf(value);
  if (node.type == ir::Type::f16)
    value = code.cast(LLVMBitCast, value, LLVMHalfTypeInContext(code.context()));
  Value old = nullptr;
  if (node.combine == Op::load) {
    old = code.load(LLVMTypeOf(value), place);
    LLVMSetOrdering(old, ordering);
  } else if (node.combine == Op::eq) {
    old = LLVMBuildAtomicCmpXchg(code, place, comparator, value, ordering, ordering, 0);
  } else {
    old = LLVMBuildAtomicRMW(code, machine_operation(node.combine), place, value, ordering, 0);
  }
  LLVMSetAlignment(old, bytes(node.type));
  return node.combine == Op::eq ? LLVMBuildExtractValue(code, old, 0, "")
                                : code.cast(LLVMBitCast, old, held);
}

Value update_alone(const Lanes& lanes, const Node& node, Value place, Value value,
                   Value comparator) {
  const Code& code = lanes.code;
  const Value old = code.load(LLVMTypeOf(value), place);
  if (node.combine == Op::load) return old;
  if (node.combine == Op::eq) {
    value = code.select(LLVMBuildICmp(code, LLVMIntEQ, old, comparator, ""), value, old);
  } else if (node.combine != Op::store) {
    value = emit_combine(lanes, node.combine, old, value);
  }
  code.store(value, place);
  return old;
}

#if defined(__x86_64__)
constexpr bool atomics_need_alignment = false;
#else
constexpr bool atomics_need_alignment = true;
#endif

/// Runs `update` under a spin lock that belongs to the kernel's code.
void while_locked(Code& code, const std::function<void()>& update) {
  constexpr const char* symbol = "misaligned_lock";
  Value lock = LLVMGetNamedGlobal(code.module(), symbol);
  if (lock == nullptr) {
    lock = LLVMAddGlobal(code.module(), code.int_type(32), symbol);
    LLVMSetInitializer(lock, code.u32(0));
    LLVMSetLinkage(lock, LLVMPrivateLinkage);
  }
  const auto exchange = [&](std::uint32_t held) {
    return LLVMBuildAtomicRMW(code, LLVMAtomicRMWBinOpXchg, lock, code.u32(held), ordering, 0);
  };
  const Label attempt = code.label();
  const Label locked = code.label();
  code.jump(attempt);
  code.begin(attempt);
  code.branch(code.compare(LLVMIntEQ, exchange(1), 0), locked, attempt);
  code.begin(locked);
  update();
  exchange(0);
}

/// A slice may start at any byte, and there Arm's atomic instructions fault.
Value update_buffer(const Lanes& lanes, const Node& node, Value place, Value value,
                    Value comparator) {
  const auto by = [&](auto update) { return update(lanes, node, place, value, comparator); };
  if (!atomics_need_alignment) return by(update_atomically);
  Code& code = lanes.code;
  const Value old = code.variable(LLVMTypeOf(value));
  const Value address = code.cast(LLVMPtrToInt, place, code.int_type(64));
  code.if_else(
      code.compare(LLVMIntNE, code.with(LLVMAnd, address, bytes(node.type) - 1), 0),
      [&] { while_locked(code, [&] { code.store(by(update_alone), old); }); },
      [&] { code.store(by(update_atomically), old); }, true);
  return code.get(old);
}

}  // namespace

void emit_atomic(Lanes& lanes, Storage& storage, const Node& node) {
  const Code& code = lanes.code;
  const auto update =
      storage.object(node).space == ir::Space::storage ? update_buffer : update_alone;
  LLVMTypeRef type = lanes.type(node.type);
  const auto operand = [&](std::size_t index) { return lanes.value(node.operands[index]); };

  if (node.op == Op::atomic_once) {
    const Value place =
        code.select(operand(1), code.advance(storage.base(node), operand(0)), storage.sink());
    const Value old = update(lanes, node, place, operand(3), operand(4));
    return lanes.define(node, code.select(operand(1), old, LLVMConstNull(type)));
  }

  const auto spill_if_varying = [&](std::size_t index) {
    return node.operands[index]->varying() ? lanes.spill(operand(index), index - 1) : nullptr;
  };
  const Value values = spill_if_varying(3);
  const Value comparators = spill_if_varying(4);
  const Value results = node.uses == 0 ? nullptr : lanes.spill(LLVMConstNull(lanes.type(node)), 1);
  for_each_address(lanes, storage, node, [&](Value lane, Value place) {
    const auto in_lane = [&](Value array, std::size_t index) {
      return array != nullptr ? code.load(type, lanes.spilled(array, type, lane)) : operand(index);
    };
    const Value value = in_lane(values, 3);
    const Value old = update(lanes, node, place, value, in_lane(comparators, 4));
    if (results != nullptr) code.store(old, lanes.spilled(results, type, lane));
  });
  if (results != nullptr) lanes.define(node, code.load(lanes.type(node), results));
}

}  // namespace heddle::cpu::emit
