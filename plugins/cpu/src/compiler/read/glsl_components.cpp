#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "compiler/read/glsl.hpp"

namespace heddle::cpu::reader {
namespace {

using ir::MathsFunction;
using ir::Op;

struct Format {
  std::uint64_t significand_bits;
  std::uint64_t exponent_bits;
  std::uint64_t bias;
};

Format format_of(ir::Type type) {
  if (type == ir::Type::f16) return {10, 5, 15};
  return type == ir::Type::f32 ? Format{23, 8, 127} : Format{52, 11, 1023};
}

std::optional<MathsFunction> library_function(GLSLstd450 function) {
  switch (function) {
    case GLSLstd450Sin: return MathsFunction::sin;
    case GLSLstd450Cos: return MathsFunction::cos;
    case GLSLstd450Tan: return MathsFunction::tan;
    case GLSLstd450Asin: return MathsFunction::asin;
    case GLSLstd450Acos: return MathsFunction::acos;
    case GLSLstd450Atan: return MathsFunction::atan;
    case GLSLstd450Sinh: return MathsFunction::sinh;
    case GLSLstd450Cosh: return MathsFunction::cosh;
    case GLSLstd450Tanh: return MathsFunction::tanh;
    case GLSLstd450Asinh: return MathsFunction::asinh;
    case GLSLstd450Acosh: return MathsFunction::acosh;
    case GLSLstd450Atanh: return MathsFunction::atanh;
    case GLSLstd450Atan2: return MathsFunction::atan2;
    case GLSLstd450Pow: return MathsFunction::pow;
    case GLSLstd450Exp: return MathsFunction::exp;
    case GLSLstd450Log: return MathsFunction::log;
    case GLSLstd450Exp2: return MathsFunction::exp2;
    case GLSLstd450Log2: return MathsFunction::log2;
    default: return std::nullopt;
  }
}

Number call(MathsFunction function, const Numbers& arguments) {
  ir::Builder& b = arguments[0].builder();
  ir::Nodes operands;
  for (const Number x : arguments) operands.push_back(x.convert(Op::fconvert, ir::Type::f32));
  const Number result(b, b.make(Op::maths, ir::Type::f32, std::move(operands),
                                static_cast<std::uint64_t>(function)));
  return result.convert(Op::fconvert, arguments[0].type());
}

/// The general function works in double precision. A constant exponent needs less: a small whole
/// one only products, and a fraction, as in a gamma curve, the formula by which Vulkan defines
/// `pow`.
std::optional<Number> constant_power(Number x, Number exponent) {
  const ir::Node* constant = exponent;
  if (!constant->is_constant() || x.type() != ir::Type::f32) return std::nullopt;
  const auto y = std::bit_cast<float>(static_cast<std::uint32_t>(constant->immediate));
  if (y == 2 || y == 3 || y == 4) {
    // A product would otherwise fuse with what is added to it, and pow's results are rounded.
    const bool was_precise = std::exchange(x.builder().precise, true);
    const Number square = x * x;
    const Number power = y == 2 ? square : square * (y == 3 ? x : square);
    x.builder().precise = was_precise;
    return power;
  }
  if (!(std::abs(y) < 4) || 2 * y == std::trunc(2 * y)) return std::nullopt;
  return call(MathsFunction::exp2, {exponent * call(MathsFunction::log2, {x})});
}

Number smooth_step(Number low, Number high, Number x) {
  const Number t = ((x - low) / (high - low)).apply(Op::fmax, x.real(0)).apply(Op::fmin, x.real(1));
  return t * t * (x.real(3) - x.real(2) * t);
}

/// Multiplies by three normal powers of two, which together span more than the type's whole range.
Number scale(Number x, Number exponent) {
  const Format format = format_of(x.type());
  const std::uint64_t reach = 3 * (format.bias - 1);
  if (bits(exponent.type()) < 32) exponent = exponent.resize(ir::Type::i32, Op::sext);
  Number rest = exponent.apply(Op::smax, -exponent.bits(reach))
                    .apply(Op::smin, exponent.bits(reach))
                    .resize(ir::Type::i32);
  for (std::uint64_t steps = 3; steps > 0; --steps) {
    const Number step = rest / rest.bits(steps);
    const Number field = (step + step.bits(format.bias)).resize(ir::integer_type(bits(x.type())));
    x = x * (field << field.bits(format.significand_bits)).bitcast(x.type());
    rest = rest - step;
  }
  return x;
}

}  // namespace

Split split_whole(Number x) {
  const Number whole = x.apply(Op::ftrunc);
  const Number fraction = is_infinite(x).choose(x.real(0), (x - whole).apply(Op::fabs));
  return {with_sign_of(x, fraction), whole};
}

/// Works on the bits, so that it holds for denormals where arithmetic would flush them.
Split split_exponent(Number x) {
  const Format format = format_of(x.type());
  const Number magnitude = x.as_integer() & x.as_integer().bits(sign_bit(x.type()) - 1);
  const auto number = [&](std::uint64_t value) { return magnitude.bits(value); };
  const Number point = number(format.significand_bits);
  const Number shift =
      magnitude.apply(Op::leading_zeros).apply(Op::umax, number(format.exponent_bits)) -
      number(format.exponent_bits);
  const Number normal = magnitude << shift;
  const Number half = number(format.bias - 1);
  const Number fraction = ((normal & low_bits(point)) | half << point).bitcast(x.type());
  const Number is_special =
      magnitude.equals(number(0)) | ((number(2 * format.bias + 1) << point) <= magnitude);
  return {is_special.choose(x, with_sign_of(x, fraction)),
          is_special.choose(number(0), (normal >> point) - shift - half)};
}

std::optional<Number> glsl_component(GLSLstd450 function, const Numbers& a) {
  if (const auto power = function == GLSLstd450Pow ? constant_power(a[0], a[1]) : std::nullopt)
    return power;
  if (const auto maths = library_function(function)) return call(*maths, a);
  const Number x = a[0];
  const Number zero = x.bits(0);
  switch (function) {
    case GLSLstd450Round:
    case GLSLstd450RoundEven: return x.apply(Op::round_even);
    case GLSLstd450Trunc: return x.apply(Op::ftrunc);
    case GLSLstd450Floor: return x.apply(Op::floor);
    case GLSLstd450Ceil: return x.apply(Op::ceil);
    case GLSLstd450Fract: return x - x.apply(Op::floor);
    case GLSLstd450FAbs: return x.apply(Op::fabs);
    case GLSLstd450SAbs: return x.apply(Op::smax, -x);
    case GLSLstd450FSign: return (zero < x).choose(x.real(1), (x < zero).choose(x.real(-1), x));
    case GLSLstd450SSign: return x.apply(Op::smax, ~zero).apply(Op::smin, x.bits(1));
    case GLSLstd450Radians: return x * x.real(std::numbers::pi / 180);
    case GLSLstd450Degrees: return x * x.real(180 / std::numbers::pi);
    case GLSLstd450Sqrt: return x.apply(Op::sqrt);
    case GLSLstd450InverseSqrt: return x.apply(Op::inverse_sqrt);
    case GLSLstd450FMin:
    case GLSLstd450NMin: return x.apply(Op::fmin, a[1]);
    case GLSLstd450UMin: return x.apply(Op::umin, a[1]);
    case GLSLstd450SMin: return x.apply(Op::smin, a[1]);
    case GLSLstd450FMax:
    case GLSLstd450NMax: return x.apply(Op::fmax, a[1]);
    case GLSLstd450UMax: return x.apply(Op::umax, a[1]);
    case GLSLstd450SMax: return x.apply(Op::smax, a[1]);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp: return x.apply(Op::fmax, a[1]).apply(Op::fmin, a[2]);
    case GLSLstd450UClamp: return x.apply(Op::umax, a[1]).apply(Op::umin, a[2]);
    case GLSLstd450SClamp: return x.apply(Op::smax, a[1]).apply(Op::smin, a[2]);
    case GLSLstd450FMix: return x * (x.real(1) - a[2]) + a[1] * a[2];
    case GLSLstd450Step: return (a[1] < x).choose(zero, x.real(1));
    case GLSLstd450SmoothStep: return smooth_step(x, a[1], a[2]);
    case GLSLstd450Fma:
      return Number(x.builder(), x.builder().make(Op::fma, x.type(), {x, a[1], a[2]}));
    case GLSLstd450Ldexp: return scale(x, a[1]);
    case GLSLstd450FindILsb: return lowest_bit(x);
    case GLSLstd450FindUMsb: return highest_bit(x);
    case GLSLstd450FindSMsb: return highest_bit((x < zero).choose(~x, x));
    default: return std::nullopt;
  }
}

}  // namespace heddle::cpu::reader
