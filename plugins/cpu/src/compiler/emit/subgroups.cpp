#include "compiler/emit/subgroups.hpp"

#include "compiler/emit/arithmetic.hpp"

namespace heddle::cpu::emit {
namespace {

using ir::Node;
using ir::Op;
using ir::Type;

/// Booleans cross lanes as 32-bit integers.
Type carried_type(const Node& node) { return node.type == Type::b1 ? Type::i32 : node.type; }

Value shuffle(Lanes& lanes, const Node& node, Value vector) {
  const Code& code = lanes.code;
  const Value from = code.with(LLVMAnd, lanes.value(node.operands[1]), lanes.count - 1);
  if (length(from) == 0) return LLVMBuildExtractElement(code, vector, from, "");
  if (LLVMIsAConstantDataVector(from) != nullptr) {
    return LLVMBuildShuffleVector(code, vector, vector, from, "");
  }
  // LLVM knows this pattern as a permutation, where the machine has one.
  Value result = vector;
  for (unsigned lane = 0; lane < lanes.count; ++lane) {
    const Value chosen = LLVMBuildExtractElement(code, vector, code.element(from, lane), "");
    result = LLVMBuildInsertElement(code, result, chosen, code.u32(lane), "");
  }
  return result;
}

Value reduce(const Lanes& lanes, const Node& node, Value vector) {
  const Code& code = lanes.code;
  if (node.varying()) {
    for (unsigned distance = 1; distance < node.immediate; distance *= 2) {
      const auto partner = [&](unsigned lane) { return lane ^ distance; };
      vector = emit_combine(lanes, node.combine, vector,
                            code.shuffle(vector, nullptr, length(vector), partner));
    }
    return vector;
  }
  for (unsigned half = length(vector) / 2; half > 0; half /= 2) {
    const Value low = code.slice(vector, 0, half);
    vector = emit_combine(lanes, node.combine, low, code.slice(vector, half, half));
  }
  return code.element(vector, 0);
}

Value scan(const Lanes& lanes, const Node& node, Value vector, Value neutral) {
  const Code& code = lanes.code;
  const unsigned count = length(vector);
  const auto shifted = [&](unsigned distance) {
    return code.shuffle(neutral, vector, count,
                        [&](unsigned lane) { return lane + count - distance; });
  };
  for (unsigned distance = 1; distance < count; distance *= 2) {
    vector = emit_combine(lanes, node.combine, shifted(distance), vector);
  }
  return node.op == Op::exclusive_scan ? shifted(1) : vector;
}

Value across(Lanes& lanes, const Node& node, Value vector) {
  const Code& code = lanes.code;
  if (node.op == Op::shuffle) return shuffle(lanes, node, vector);
  const Type type = carried_type(node);
  const Value neutral = code.splat(lanes.constant(type, identity(node.combine, type)), lanes.count);
  vector = lanes.blend(vector, neutral);
  return node.op == Op::reduce ? reduce(lanes, node, vector) : scan(lanes, node, vector, neutral);
}

}  // namespace

Value emit_across_lanes(Lanes& lanes, const Node& node) {
  const Code& code = lanes.code;
  const Node* operand = node.operands[0];
  if (node.op == Op::ballot) return lanes.to_bits(lanes.among_active(lanes.vector(operand)));
  if (node.op == Op::shuffle && !operand->varying()) return lanes.value(operand);
  if (node.op == Op::reduce && node.combine == Op::add && !node.varying() && !operand->varying()) {
    const Value active = lanes.to_bits(lanes.active_mask());
    const Value count = code.intrinsic("llvm.ctpop", {LLVMTypeOf(active)}, {active});
    return code.binary(LLVMMul, lanes.value(operand), code.resize(count, bits(node.type)));
  }

  Value value = lanes.vector(operand);
  if (node.type == Type::b1) value = code.cast(LLVMSExt, value, code.int_type(32));
  value = across(lanes, node, value);
  if (!node.varying() && length(value) != 0) value = code.element(value, 0);
  return node.type == Type::b1 ? lanes.from_condition(code.compare(LLVMIntNE, value, 0)) : value;
}

}  // namespace heddle::cpu::emit
