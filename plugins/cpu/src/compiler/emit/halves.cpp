// Before AVX2, x86 cannot convert halves. LLVM would call a function for each lane, which is
// slow to run and far slower to compile, so vectors are converted with integer arithmetic. None of
// it meets a denormal float, so it is exact when those are flushed.
#include "compiler/emit/halves.hpp"

#include <bit>

namespace heddle::cpu::emit {
namespace {

using ir::Type;

constexpr unsigned dropped_bits = 23 - 10;
constexpr std::uint32_t bias_difference = (127 - 15) << 23;
constexpr std::uint32_t half_sign = 0x8000;
constexpr std::uint32_t half_infinity = 0x7C00;
constexpr std::uint32_t half_nan = 0x7E00;
constexpr std::uint32_t least_normal_half = 0x0400;
constexpr std::uint32_t float_infinity = 0x7F80'0000;

constexpr std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

/// Float arithmetic on the bits of floats.
Value with_float(const Lanes& lanes, LLVMOpcode op, Value bits, float operand) {
  const Code& code = lanes.code;
  const auto real = [&](Value value) {
    return code.cast(LLVMBitCast, value, lanes.type(Type::f32));
  };
  const Value result =
      code.binary(op, real(bits), real(integer(LLVMTypeOf(bits), bits_of(operand))));
  return code.cast(LLVMBitCast, result, code.int_type(32));
}

Value widen_halves(const Lanes& lanes, Value halves) {
  const Code& code = lanes.code;
  const Value bits = code.resize(halves, 32);
  const Value magnitude = code.with(LLVMAnd, bits, half_sign - 1);
  const Value shifted = code.with(LLVMShl, magnitude, dropped_bits);
  // Adding the least normal half's exponent and then subtracting that value normalises a denormal.
  const Value denormal =
      with_float(lanes, LLVMFSub, code.with(LLVMOr, shifted, bits_of(0x1p-14F)), 0x1p-14F);
  Value result = code.with(LLVMAdd, shifted, bias_difference);
  result = code.select(code.compare(LLVMIntSLT, magnitude, least_normal_half), denormal, result);
  result = code.select(code.compare(LLVMIntSGE, magnitude, half_infinity),
                       code.with(LLVMOr, shifted, float_infinity), result);
  result = code.binary(LLVMOr, result, code.with(LLVMShl, code.with(LLVMAnd, bits, half_sign), 16));
  return code.cast(LLVMBitCast, result, lanes.type(Type::f32));
}

Value narrow_to_halves(const Lanes& lanes, Value floats) {
  const Code& code = lanes.code;
  const Value bits = code.cast(LLVMBitCast, floats, code.int_type(32));
  const Value magnitude = code.with(LLVMAnd, bits, sign_bit(Type::i32) - 1);
  // A float near one half has the spacing of denormal halves, so this sum rounds as they do.
  const Value denormal =
      code.with(LLVMSub, with_float(lanes, LLVMFAdd, magnitude, 0.5F), bits_of(0.5F));
  const Value odd = code.with(LLVMAnd, code.with(LLVMLShr, magnitude, dropped_bits), 1);
  const Value rebiased =
      code.with(LLVMSub, magnitude, bias_difference - ((1U << (dropped_bits - 1)) - 1));
  Value result = code.with(LLVMLShr, code.binary(LLVMAdd, rebiased, odd), dropped_bits);
  const auto from = [&](std::uint32_t least, std::uint32_t half) {
    result = code.select(code.compare(LLVMIntSGE, magnitude, least),
                         integer(LLVMTypeOf(bits), half), result);
  };
  result = code.select(code.compare(LLVMIntSLT, magnitude, bits_of(0x1p-14F)), denormal, result);
  from(bits_of(0x1p16F), half_infinity);
  from(float_infinity + 1, half_nan);
  const Value sign = code.with(LLVMAnd, code.with(LLVMLShr, bits, 16), half_sign);
  return code.resize(code.binary(LLVMOr, result, sign), 16);
}

}  // namespace

bool holds_halves(const Code& code, Value value) {
  return LLVMTypeOf(value) == shaped_like(code.int_type(16), value);
}

Value convert_float(const Lanes& lanes, Value value, Type from, Type to) {
  const Code& code = lanes.code;
  if (!has_fma_and_halves(lanes.isa) && length(value) > 1) {
    if (from == Type::f16) return convert_float(lanes, widen_halves(lanes, value), Type::f32, to);
    if (from == Type::f32 && to == Type::f16) return narrow_to_halves(lanes, value);
  }
  if (from == to) return value;
  // LLVM 19 crashes on AArch64 when it casts to a vector of one half.
  if (length(value) == 1)
    return code.splat(convert_float(lanes, code.element(value, 0), from, to), 1);
  LLVMTypeRef half = LLVMHalfTypeInContext(code.context());
  if (from == Type::f16) value = code.cast(LLVMBitCast, value, half);
  value = code.cast(bits(to) > bits(from) ? LLVMFPExt : LLVMFPTrunc, value,
                    to == Type::f16 ? half : lanes.type(to));
  return code.cast(LLVMBitCast, value, lanes.type(to));
}

}  // namespace heddle::cpu::emit
