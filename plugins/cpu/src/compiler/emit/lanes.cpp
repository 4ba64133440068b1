#include "compiler/emit/lanes.hpp"

#include <algorithm>

namespace heddle::cpu::emit {

using ir::Type;

LLVMTypeRef Lanes::type(Type type, bool varying) const {
  LLVMTypeRef element = nullptr;
  switch (type) {
    case Type::f32: element = LLVMFloatTypeInContext(code.context()); break;
    case Type::f64: element = LLVMDoubleTypeInContext(code.context()); break;
    case Type::b1: element = code.int_type(varying && isa != Isa::avx512 ? 32 : 1); break;
    default: element = code.int_type(bits(type));
  }
  return varying ? LLVMVectorType(element, count) : element;
}

Value Lanes::constant(Type of, std::uint64_t bits) const {
  return LLVMConstBitCast(integer(code.int_type(ir::bits(of)), bits), type(of));
}

Value Lanes::numbers() const {
  Values elements(count);
  for (unsigned lane = 0; lane < count; ++lane) elements[lane] = code.u32(lane);
  return LLVMConstVector(elements.data(), count);
}

Value Lanes::value(const ir::Node* node, bool varying) {
  Value held = node->is_constant() ? constant(node->type, node->immediate) : values_[node];
  if (!varying || length(held) != 0) return held;
  if (node->type == Type::b1) {
    held = code.cast(LLVMSExt, held, LLVMGetElementType(type(Type::b1, true)));
  }
  return code.splat(held, count);
}

Value Lanes::to_condition(Value boolean) const {
  if (length(boolean) == 0 || isa == Isa::avx512) return boolean;
  return code.compare(LLVMIntSLT, boolean, 0);
}

Value Lanes::from_condition(Value condition) const {
  if (length(condition) == 0 || isa == Isa::avx512) return condition;
  return code.cast(LLVMSExt, condition, code.int_type(32));
}

Value Lanes::active_mask() const {
  return active != nullptr ? active : LLVMConstAllOnes(type(Type::b1, true));
}

Value Lanes::among_active(Value mask) const {
  return active != nullptr ? code.binary(LLVMAnd, mask, active) : mask;
}

Value Lanes::holds(Value mask, LLVMOpcode combine) const {
  while (length(mask) > std::max(register_lanes(isa), 4U)) {
    const unsigned half = length(mask) / 2;
    const Value low = code.slice(mask, 0, half);
    mask = code.binary(combine, low, code.slice(mask, half, half));
  }
  if (isa == Isa::neon) {
    // It cannot pack a bit from each lane, but finds the least or greatest in one instruction.
    const char* extreme = combine == LLVMOr ? "llvm.vector.reduce.smin" : "llvm.vector.reduce.smax";
    return code.compare(LLVMIntSLT, code.intrinsic(extreme, {LLVMTypeOf(mask)}, {mask}), 0);
  }
  LLVMTypeRef packed = code.int_type(length(mask));
  const Value bits = LLVMBuildBitCast(code, to_condition(mask), packed, "");
  return combine == LLVMOr ? code.compare(LLVMIntNE, bits, 0)
                           : LLVMBuildICmp(code, LLVMIntEQ, bits, LLVMConstAllOnes(packed), "");
}

Value Lanes::to_bits(Value mask) const {
  return code.resize(LLVMBuildBitCast(code, to_condition(mask), code.int_type(count), ""), 64);
}

Value Lanes::blend(Value a, Value b) const {
  return active != nullptr ? code.select(to_condition(active), a, b) : a;
}

void Lanes::for_each(Value mask, const std::function<void(Value)>& body) const {
  const Value remaining = code.variable(code.int_type(64));
  const Value all_bits = to_bits(mask);
  code.store(all_bits, remaining);
  const Label top = code.label();
  const Label done = code.label();
  code.branch(code.compare(LLVMIntEQ, all_bits, 0), done, top);
  code.begin(top);
  const Value bits = code.get(remaining);
  body(code.intrinsic("llvm.cttz", {LLVMTypeOf(bits)}, {bits, constant(Type::b1, 1)}));
  const Value rest = code.binary(LLVMAnd, bits, code.with(LLVMSub, bits, 1));
  code.store(rest, remaining);
  code.branch(code.compare(LLVMIntEQ, rest, 0), done, top);
  code.begin(done);
}

Value Lanes::spill(Value vector, std::size_t array) {
  while (arrays_.size() <= array) {
    arrays_.push_back(code.variable(LLVMArrayType2(code.int_type(64), count)));
    LLVMSetAlignment(arrays_.back(), 64);
  }
  code.store(vector, arrays_[array]);
  return arrays_[array];
}

}  // namespace heddle::cpu::emit
