// Nothing here may trap or give LLVM's poison, whatever the operands: idle lanes compute too.
#include "compiler/emit/arithmetic.hpp"

#include <algorithm>
#include <stdexcept>

#include <fmt/core.h>

#include "compiler/emit/halves.hpp"
#include "compiler/emit/maths.hpp"

namespace heddle::cpu::emit {
namespace {

using ir::Node;
using ir::Nodes;
using ir::Op;
using ir::Type;

std::string_view intrinsic_name(Op op) {
  switch (op) {
    case Op::umin: return "llvm.umin";
    case Op::umax: return "llvm.umax";
    case Op::smin: return "llvm.smin";
    case Op::smax: return "llvm.smax";
    case Op::popcount: return "llvm.ctpop";
    case Op::leading_zeros: return "llvm.ctlz";
    case Op::trailing_zeros: return "llvm.cttz";
    case Op::bit_reverse: return "llvm.bitreverse";
    case Op::fabs: return "llvm.fabs";
    case Op::fmin: return "llvm.minnum";
    case Op::fmax: return "llvm.maxnum";
    case Op::sqrt: return "llvm.sqrt";
    case Op::floor: return "llvm.floor";
    case Op::ceil: return "llvm.ceil";
    case Op::ftrunc: return "llvm.trunc";
    case Op::round_even: return "llvm.nearbyint";
    default: throw std::logic_error(fmt::format("{} reached the emitter", info(op).name));
  }
}

Value compare(const Code& code, Op op, Value a, Value b) {
  switch (op) {
    case Op::eq: return LLVMBuildICmp(code, LLVMIntEQ, a, b, "");
    case Op::ne: return LLVMBuildICmp(code, LLVMIntNE, a, b, "");
    case Op::ult: return LLVMBuildICmp(code, LLVMIntULT, a, b, "");
    case Op::ule: return LLVMBuildICmp(code, LLVMIntULE, a, b, "");
    case Op::slt: return LLVMBuildICmp(code, LLVMIntSLT, a, b, "");
    case Op::sle: return LLVMBuildICmp(code, LLVMIntSLE, a, b, "");
    case Op::feq: return LLVMBuildFCmp(code, LLVMRealOEQ, a, b, "");
    case Op::fne: return LLVMBuildFCmp(code, LLVMRealUNE, a, b, "");
    case Op::flt: return LLVMBuildFCmp(code, LLVMRealOLT, a, b, "");
    default: return LLVMBuildFCmp(code, LLVMRealOLE, a, b, "");
  }
}

Value divide(Lanes& lanes, const Node& node, Value a, Value b) {
  const Code& code = lanes.code;
  const bool is_signed = node.op == Op::sdiv || node.op == Op::srem;
  const bool wants_quotient = node.op == Op::udiv || node.op == Op::sdiv;
  const Node& divisor = *node.operands[1];
  if (!divisor.is_constant() || divisor.equals(0) || divisor.equals(all_ones(node.type))) {
    Value traps = code.compare(LLVMIntEQ, b, 0);
    if (is_signed) {
      const Value lowest = code.compare(LLVMIntEQ, a, sign_bit(node.type));
      const Value minus_one = code.compare(LLVMIntEQ, b, all_ones(node.type));
      traps = code.binary(LLVMOr, traps, code.binary(LLVMAnd, lowest, minus_one));
    }
    b = code.select(traps, integer(LLVMTypeOf(b), 1), b);
  }
  if (!node.varying() || divisor.is_constant() || node.type == Type::i64) {
    const LLVMOpcode quotient = is_signed ? LLVMSDiv : LLVMUDiv;
    return code.binary(wants_quotient ? quotient : is_signed ? LLVMSRem : LLVMURem, a, b);
  }
  // No strategy has vector division of integers, but a wide enough float gives the exact quotient.
  LLVMTypeRef real = lanes.type(node.type == Type::i32 ? Type::f64 : Type::f32);
  const LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
  const Value dividend = code.cast(to_real, a, real);
  Value ratio = nullptr;
  if (divisor.varying()) {
    ratio = code.binary(LLVMFDiv, dividend, code.cast(to_real, b, real));
  } else {
    // One reciprocal serves all lanes. It is made a little large, so that no whole quotient falls
    // short, and too little for any other to reach the next.
    Value common = lanes.value(&divisor);
    common =
        code.select(code.compare(LLVMIntEQ, common, 0), integer(LLVMTypeOf(common), 1), common);
    const Value one = LLVMConstReal(real, 1 + (node.type == Type::i32 ? 0x1p-40 : 0x1p-20));
    const Value reciprocal = code.binary(LLVMFDiv, one, code.cast(to_real, common, real));
    ratio = code.binary(LLVMFMul, dividend, code.splat(reciprocal, lanes.count));
    // The one quotient that overflows would be poison.
    if (is_signed) {
      const Value most =
          code.splat(LLVMConstReal(real, static_cast<double>(sign_bit(node.type))), lanes.count);
      ratio = code.select(LLVMBuildFCmp(code, LLVMRealOLT, ratio, most, ""), ratio, dividend);
    }
  }
  const Value quotient =
      code.cast(is_signed ? LLVMFPToSI : LLVMFPToUI, ratio, lanes.type(node.type));
  return wants_quotient ? quotient : code.binary(LLVMSub, a, code.binary(LLVMMul, quotient, b));
}

Value convert(const Lanes& lanes, const Node& node, Value value) {
  const Code& code = lanes.code;
  const Type from = node.operands[0]->type;
  if (from == Type::b1) value = lanes.to_condition(value);
  const auto cast = [&](LLVMOpcode op) { return code.cast(op, value, lanes.type(node.type)); };
  switch (node.op) {
    case Op::zext: return cast(LLVMZExt);
    case Op::sext: return cast(LLVMSExt);
    case Op::trunc:
      return node.type == Type::b1 ? lanes.from_condition(cast(LLVMTrunc)) : cast(LLVMTrunc);
    case Op::bitcast: return cast(LLVMBitCast);
    case Op::fconvert: return convert_float(lanes, value, from, node.type);
    case Op::s_to_f: return cast(LLVMSIToFP);
    case Op::u_to_f: return cast(LLVMUIToFP);
    default:
      return LLVMBuildFreeze(code, cast(node.op == Op::f_to_s ? LLVMFPToSI : LLVMFPToUI), "");
  }
}

/// LLVM fuses only within a basic block, and each load's bounds test ends one.
Value add_or_fuse(Lanes& lanes, const Node& sum, Values terms) {
  const Code& code = lanes.code;
  const auto fuses = [&](const Node* term) {
    return term->op == Op::fmul && !term->precise && term->uses == 1 &&
           term->varying() == sum.varying();
  };
  if (sum.precise || std::ranges::none_of(sum.operands, fuses)) {
    return emit_combine(lanes, sum.op, terms[0], terms[1]);
  }
  const std::size_t product = fuses(sum.operands[1]) ? 1 : 0;
  const Nodes& factors = sum.operands[product]->operands;
  terms[product] = lanes.value(factors[0], sum.varying());
  if (sum.op == Op::fsub) terms[1] = LLVMBuildFNeg(code, terms[1], "");
  return code.intrinsic(
      "llvm.fmuladd", {lanes.type(sum)},
      {terms[product], lanes.value(factors[1], sum.varying()), terms[1 - product]});
}

}  // namespace

Value emit_combine(const Lanes& lanes, Op op, Value a, Value b) {
  const Code& code = lanes.code;
  if (op >= Op::fadd && holds_halves(code, a)) {
    const Value wide = convert_float(lanes, a, Type::f16, Type::f32);
    const Value combined =
        emit_combine(lanes, op, wide, convert_float(lanes, b, Type::f16, Type::f32));
    return convert_float(lanes, combined, Type::f32, Type::f16);
  }
  switch (op) {
    case Op::add: return code.binary(LLVMAdd, a, b);
    case Op::sub: return code.binary(LLVMSub, a, b);
    case Op::mul: return code.binary(LLVMMul, a, b);
    case Op::bit_and: return code.binary(LLVMAnd, a, b);
    case Op::bit_or: return code.binary(LLVMOr, a, b);
    case Op::bit_xor: return code.binary(LLVMXor, a, b);
    case Op::fadd: return code.binary(LLVMFAdd, a, b);
    case Op::fsub: return code.binary(LLVMFSub, a, b);
    case Op::fmul: return code.binary(LLVMFMul, a, b);
    case Op::fdiv: return code.binary(LLVMFDiv, a, b);
    default: return code.intrinsic(intrinsic_name(op), {LLVMTypeOf(a)}, {a, b});
  }
}

Value emit_arithmetic(Lanes& lanes, const Node& node) {
  const Code& code = lanes.code;
  Values in;
  for (const Node* operand : node.operands) {
    const bool is_condition = node.op == Op::select && in.empty();
    in.push_back(lanes.value(operand, node.varying() && !is_condition));
  }
  if (is_comparison(node.op)) return lanes.from_condition(compare(code, node.op, in[0], in[1]));
  if ((node.op >= Op::zext && node.op <= Op::bitcast) ||
      (node.op >= Op::fconvert && node.op <= Op::f_to_u)) {
    return convert(lanes, node, in[0]);
  }
  LLVMTypeRef type = lanes.type(node);
  const auto shift = [&](LLVMOpcode op) {
    return code.binary(op, in[0], code.with(LLVMAnd, in[1], bits(node.type) - 1));
  };
  switch (node.op) {
    case Op::udiv:
    case Op::sdiv:
    case Op::urem:
    case Op::srem: return divide(lanes, node, in[0], in[1]);
    case Op::shl: return shift(LLVMShl);
    case Op::lshr: return shift(LLVMLShr);
    case Op::ashr: return shift(LLVMAShr);
    case Op::leading_zeros:
    case Op::trailing_zeros:
      return code.intrinsic(intrinsic_name(node.op), {type}, {in[0], lanes.constant(Type::b1, 0)});
    case Op::select: return code.select(lanes.to_condition(in[0]), in[1], in[2]);
    case Op::fadd:
    case Op::fsub: return add_or_fuse(lanes, node, in);
    case Op::fma:
      return code.intrinsic(has_fma_and_halves(lanes.isa) ? "llvm.fma" : "llvm.fmuladd", {type},
                            in);
    case Op::fneg: return LLVMBuildFNeg(code, in[0], "");
    case Op::inverse_sqrt: return emit_inverse_sqrt(lanes, node, in[0]);
    case Op::maths: return emit_maths(lanes, node, in);
    default:
      return in.size() == 2 ? emit_combine(lanes, node.op, in[0], in[1])
                            : code.intrinsic(intrinsic_name(node.op), {type}, in);
  }
}

}  // namespace heddle::cpu::emit
