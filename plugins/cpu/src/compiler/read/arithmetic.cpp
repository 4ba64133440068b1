// Core instructions that work on each component of their operands.
#include <bit>
#include <utility>

#include "compiler/read/instructions.hpp"
#include "compiler/read/vendors.hpp"

namespace heddle::cpu::reader {
namespace {

using ir::Op;

Number signed_modulo(Number x, Number y) {
  const ir::Node* divisor = y;
  const bool is_positive = divisor->facts.high < sign_bit(y.type());
  if (is_positive && divisor->is_constant() && std::has_single_bit(divisor->immediate)) {
    return x.apply(Op::urem, y);
  }
  const Number zero = x.bits(0);
  const Number rest = x.apply(Op::srem, y);
  const Number has_wrong_sign =
      is_positive ? rest < zero : ((rest ^ y) < zero) & ~rest.equals(zero);
  return has_wrong_sign.choose(rest + y, rest);
}

Number float_remainder(Number x, Number y, Op rounding) {
  // Fused, mod(1.0, 0.1) would come out just below zero.
  const bool was_precise = std::exchange(x.builder().precise, true);
  const Number rest = x - y * (x / y).apply(rounding);
  x.builder().precise = was_precise;
  return rest;
}

Number quantise_to_half(Number x) {
  constexpr double least_normal_half = 0x1p-14;
  const Number rounded = x.convert(Op::fconvert, ir::Type::f16).convert(Op::fconvert, x.type());
  return (x.apply(Op::fabs) < x.real(least_normal_half))
      .choose(with_sign_of(x, x.real(0)), rounded);
}

Number convert_towards_zero(Number x, ir::Type type) {
  const Number nearest = x.convert(Op::fconvert, type);
  const Number grew = x.apply(Op::fabs) < nearest.convert(Op::fconvert, x.type()).apply(Op::fabs);
  const Number pattern = nearest.as_integer();
  return grew.choose(pattern - pattern.bits(1), pattern).bitcast(type);
}

Number signed_field(Number base, Number offset, Number count) {
  const Number spare = base.bits(bits(base.type())) - count;
  const Number field = (base << (spare - offset)).apply(Op::ashr, spare);
  return count.equals(count.bits(0)).choose(base.bits(0), field);
}

Number insert_field(Number base, Number field, Number offset, Number count) {
  const Number mask = low_bits(count) << offset;
  return (base & ~mask) | (field << offset & mask);
}

Number high_product(Number x, Number y, Op extend) {
  const unsigned width = bits(x.type());
  if (width < 64) {
    const ir::Type wide = ir::integer_type(2 * width);
    return (x.resize(wide, extend) * y.resize(wide, extend) >> x.bits(width)).resize(x.type());
  }
  const auto low = [](Number n) { return n & n.bits(all_ones(ir::Type::i32)); };
  const auto high = [](Number n) { return n >> n.bits(32); };
  const Number first = high(x) * low(y) + high(low(x) * low(y));
  const Number second = low(x) * high(y) + low(first);
  const Number product = high(x) * high(y) + high(first) + high(second);
  if (extend == Op::zext) return product;
  const Number zero = x.bits(0);
  return product - (x < zero).choose(y, zero) - (y < zero).choose(x, zero);
}

std::optional<Op> direct_operation(spv::Op opcode) {
  switch (opcode) {
    case spv::OpIAdd: return Op::add;
    case spv::OpISub: return Op::sub;
    case spv::OpIMul: return Op::mul;
    case spv::OpUDiv: return Op::udiv;
    case spv::OpSDiv: return Op::sdiv;
    case spv::OpUMod: return Op::urem;
    case spv::OpSRem: return Op::srem;
    case spv::OpFAdd: return Op::fadd;
    case spv::OpFSub: return Op::fsub;
    case spv::OpFMul:
    case spv::OpVectorTimesScalar:
    case spv::OpMatrixTimesScalar: return Op::fmul;
    case spv::OpFDiv: return Op::fdiv;
    case spv::OpShiftLeftLogical: return Op::shl;
    case spv::OpShiftRightLogical: return Op::lshr;
    case spv::OpShiftRightArithmetic: return Op::ashr;
    case spv::OpLogicalAnd:
    case spv::OpBitwiseAnd: return Op::bit_and;
    case spv::OpLogicalOr:
    case spv::OpBitwiseOr: return Op::bit_or;
    case spv::OpBitwiseXor: return Op::bit_xor;
    case spv::OpLogicalEqual:
    case spv::OpIEqual: return Op::eq;
    case spv::OpLogicalNotEqual:
    case spv::OpINotEqual: return Op::ne;
    case spv::OpULessThan: return Op::ult;
    case spv::OpULessThanEqual: return Op::ule;
    case spv::OpSLessThan: return Op::slt;
    case spv::OpSLessThanEqual: return Op::sle;
    case spv::OpFOrdEqual: return Op::feq;
    case spv::OpFUnordNotEqual: return Op::fne;
    case spv::OpFOrdLessThan: return Op::flt;
    case spv::OpFOrdLessThanEqual: return Op::fle;
    default: return std::nullopt;
  }
}

/// The formulas for one component of an instruction's result.
class Component {
 public:
  Component(Context& context, Instruction instruction, std::size_t index)
      : c_(context), instruction_(instruction), index_(index) {}

  /// Nothing if the instruction is not of this kind.
  std::optional<Number> compute() const {
    if (const auto op = direct_operation(instruction_.opcode())) return x().apply(*op, like_x(1));
    const spv::Op opcode = instruction_.opcode();
    if (opcode >= spv::OpAbsISubINTEL && opcode <= spv::OpUMul32x16INTEL)
      return intel_integer(opcode, x(), y());
    switch (opcode) {
      case spv::OpSNegate:
      case spv::OpFNegate: return -x();
      case spv::OpNot:
      case spv::OpLogicalNot: return ~x();
      case spv::OpSMod: return signed_modulo(x(), y());
      case spv::OpFRem: return float_remainder(x(), y(), Op::ftrunc);
      case spv::OpFMod: return float_remainder(x(), y(), Op::floor);

      case spv::OpUGreaterThan: return y().apply(Op::ult, x());
      case spv::OpUGreaterThanEqual: return y().apply(Op::ule, x());
      case spv::OpSGreaterThan:
      case spv::OpFOrdGreaterThan: return y() < x();
      case spv::OpSGreaterThanEqual:
      case spv::OpFOrdGreaterThanEqual: return y() <= x();
      case spv::OpFOrdNotEqual: return (x() < y()) | (y() < x());
      case spv::OpFUnordEqual: return ~((x() < y()) | (y() < x()));
      case spv::OpFUnordLessThan: return ~(y() <= x());
      case spv::OpFUnordLessThanEqual: return ~(y() < x());
      case spv::OpFUnordGreaterThan: return ~(x() <= y());
      case spv::OpFUnordGreaterThanEqual: return ~(x() < y());
      case spv::OpIsNan: return x().apply(Op::fne, x());
      case spv::OpIsInf: return is_infinite(x());

      case spv::OpConvertFToU: return x().convert(Op::f_to_u, type());
      case spv::OpConvertFToS: return x().convert(Op::f_to_s, type());
      case spv::OpConvertSToF: return x().convert(Op::s_to_f, type());
      case spv::OpConvertUToF: return x().convert(Op::u_to_f, type());
      case spv::OpUConvert: return x().resize(type());
      case spv::OpSConvert: return x().resize(type(), Op::sext);
      case spv::OpFConvert: return convert_float();
      case spv::OpQuantizeToF16: return quantise_to_half(x());

      case spv::OpBitCount: return x().apply(Op::popcount).resize(type());
      case spv::OpUCountLeadingZerosINTEL: return x().apply(Op::leading_zeros);
      case spv::OpUCountTrailingZerosINTEL: return x().apply(Op::trailing_zeros);
      case spv::OpBitReverse: return x().apply(Op::bit_reverse);
      case spv::OpBitFieldUExtract: return x() >> y() & low_bits(like_x(2));
      case spv::OpBitFieldSExtract: return signed_field(x(), like_x(1), like_x(2));
      case spv::OpBitFieldInsert: return insert_field(x(), y(), like_x(2), like_x(3));

      case spv::OpIAddCarry: return is_low() ? x() + y() : one_if((x() + y()).apply(Op::ult, x()));
      case spv::OpISubBorrow: return is_low() ? x() - y() : one_if(x().apply(Op::ult, y()));
      case spv::OpUMulExtended: return is_low() ? x() * y() : high_product(x(), y(), Op::zext);
      case spv::OpSMulExtended: return is_low() ? x() * y() : high_product(x(), y(), Op::sext);
      default: return std::nullopt;
    }
  }

 private:
  /// An operand with fewer components than the result repeats.
  [[nodiscard]] Number operand(std::size_t position) const {
    const ir::Nodes& scalars = c_.value(instruction_[2 + position]).scalars;
    return {c_.b, scalars[index_ % scalars.size()]};
  }
  [[nodiscard]] Number x() const { return operand(0); }
  [[nodiscard]] Number y() const { return operand(1); }
  /// Shift amounts and bit counts may have any width.
  [[nodiscard]] Number like_x(std::size_t position) const {
    return operand(position).resize(x().type());
  }
  [[nodiscard]] ir::Type type() const { return c_.result_type(instruction_).scalar; }
  /// Whether the component is in the first of a result's two members.
  [[nodiscard]] bool is_low() const { return index_ < c_.result_type(instruction_).scalars / 2; }
  [[nodiscard]] Number one_if(Number condition) const {
    return condition.choose(x().bits(1), x().bits(0));
  }

  [[nodiscard]] Number convert_float() const {
    const auto mode = c_.module.decoration(instruction_[1], spv::DecorationFPRoundingMode);
    return mode == spv::FPRoundingModeRTZ ? convert_towards_zero(x(), type())
                                          : x().convert(Op::fconvert, type());
  }

  Context& c_;
  Instruction instruction_;
  std::size_t index_;
};

Number reduce_booleans(const Numbers& values, Op combine) {
  Number result = values[0];
  for (const Number value : values) result = result.apply(combine, value);
  return result;
}

}  // namespace

bool read_arithmetic(Context& c, Instruction in) {
  if (in.opcode() == spv::OpAny || in.opcode() == spv::OpAll) {
    const Op combine = in.opcode() == spv::OpAny ? Op::bit_or : Op::bit_and;
    c.define(in, Numbers{reduce_booleans(c.numbers(in[2]), combine)});
    return true;
  }
  if (in.opcode() == spv::OpBitcast) {
    if (c.result_type(in).shape == Shape::pointer || c.value(in[2]).type->shape == Shape::pointer) {
      c.refuse("OpBitcast of a pointer");
    }
    c.define(in, reinterpret(c.numbers(in[2]), c.result_type(in).scalar));
    return true;
  }
  const std::optional<Number> first = Component(c, in, 0).compute();
  if (!first) return false;
  c.define(in, tabulate(c.result_type(in).scalars, [&](std::size_t i) {
             return i == 0 ? *first : *Component(c, in, i).compute();
           }));
  return true;
}

}  // namespace heddle::cpu::reader
