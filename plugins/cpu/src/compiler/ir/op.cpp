#include "compiler/ir/op.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace heddle::cpu::ir {
namespace {

std::uint64_t reverse_bits(std::uint64_t value, unsigned width) {
  std::uint64_t reversed = 0;
  for (unsigned bit = 0; bit < width; ++bit) reversed = reversed << 1 | (value >> bit & 1);
  return reversed;
}

std::uint64_t half_bits(double value) {
  const std::uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  const double magnitude = std::fabs(value);
  if (magnitude >= 65520.0) return sign | 0x7c00;
  const int exponent = std::max(magnitude == 0 ? -14 : std::ilogb(magnitude), -14);
  // The leading bit of a normal significand carries into the exponent field.
  const auto significand = std::llround(std::ldexp(magnitude, 10 - exponent));
  return sign | static_cast<std::uint64_t>(((exponent + 14) << 10) + significand);
}

}  // namespace

const OpInfo& info(Op op) {
  static constexpr std::array table{
#define HEDDLE_IR_INFO(name, kind, cost) OpInfo{#name, Kind::kind, cost},
      HEDDLE_IR_OPS(HEDDLE_IR_INFO)
#undef HEDDLE_IR_INFO
  };
  return table[static_cast<std::size_t>(op)];
}

std::string_view name(Type type) {
  static constexpr std::array names{"none", "b1", "i8", "i16", "i32", "i64", "f16", "f32", "f64"};
  return names[static_cast<std::size_t>(type)];
}

std::string_view name(MathsFunction function) {
  static constexpr std::array names{"sin",  "cos",  "tan",  "asin",  "acos",  "atan",
                                    "sinh", "cosh", "tanh", "asinh", "acosh", "atanh",
                                    "exp",  "exp2", "log",  "log2",  "atan2", "pow"};
  return names[static_cast<std::size_t>(function)];
}

std::optional<std::uint64_t> evaluate(Op op, Type type, Type operand_type,
                                      std::span<const std::uint64_t> operands) {
  if (operands.empty()) return std::nullopt;
  const unsigned width = bits(operand_type);
  const std::uint64_t a = operands[0];
  const std::uint64_t b = operands.size() > 1 ? operands[1] : 0;
  const std::int64_t signed_a = as_signed(a, operand_type);
  const std::int64_t signed_b = as_signed(b, operand_type);
  const bool overflows = a == sign_bit(operand_type) && signed_b == -1;
  const std::int64_t signed_divisor = b == 0 || overflows ? 1 : signed_b;
  const auto wrap = [type](auto value) {
    return static_cast<std::uint64_t>(value) & all_ones(type);
  };
  switch (op) {
    case Op::add: return wrap(a + b);
    case Op::sub: return wrap(a - b);
    case Op::mul: return wrap(a * b);
    case Op::udiv: return b == 0 ? a : a / b;
    case Op::urem: return b == 0 ? 0 : a % b;
    case Op::sdiv: return wrap(signed_a / signed_divisor);
    case Op::srem: return wrap(signed_a % signed_divisor);
    case Op::shl: return wrap(a << b % width);
    case Op::lshr: return a >> b % width;
    case Op::ashr: return wrap(signed_a >> b % width);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::umin: return std::min(a, b);
    case Op::umax: return std::max(a, b);
    case Op::smin: return wrap(std::min(signed_a, signed_b));
    case Op::smax: return wrap(std::max(signed_a, signed_b));
    case Op::popcount: return std::popcount(a);
    case Op::leading_zeros: return width - std::bit_width(a);
    case Op::trailing_zeros: return std::min<unsigned>(std::countr_zero(a), width);
    case Op::bit_reverse: return reverse_bits(a, width);
    case Op::eq: return a == b;
    case Op::ne: return a != b;
    case Op::ult: return a < b;
    case Op::ule: return a <= b;
    case Op::slt: return signed_a < signed_b;
    case Op::sle: return signed_a <= signed_b;
    case Op::select: return a != 0 ? b : operands[2];
    case Op::sext: return wrap(signed_a);
    case Op::zext:
    case Op::trunc:
    case Op::bitcast: return wrap(a);
    default: return std::nullopt;
  }
}

std::uint64_t float_bits(double value, Type type) {
  if (type == Type::f16) return half_bits(value);
  if (type == Type::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<std::uint64_t>(value);
}

std::uint64_t identity(Op combine, Type type) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  switch (combine) {
    case Op::mul: return 1;
    case Op::bit_and:
    case Op::umin: return all_ones(type);
    case Op::smin: return sign_bit(type) - 1;
    case Op::smax: return sign_bit(type);
    case Op::fmul: return float_bits(1, type);
    case Op::fmin: return float_bits(infinity, type);
    case Op::fmax: return float_bits(-infinity, type);
    default: return 0;
  }
}

}  // namespace heddle::cpu::ir
