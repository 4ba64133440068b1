// The maths functions are calls, one for each register. A call spills every vector register, so the
// two that kernels use most are written out where the processor has fused multiply-add.
#include "compiler/emit/maths.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numbers>

#include <fmt/core.h>

#include "maths/exp_terms.hpp"
#include "maths/functions.hpp"

namespace heddle::cpu::emit {
namespace {

using ir::Node;
using ir::Type;

Value maths_function(const Code& code, const Node& node, LLVMTypeRef type) {
  const std::string symbol = fmt::format("{}{}", maths::symbol_prefix,
                                         name(static_cast<ir::MathsFunction>(node.immediate)));
  if (const Value declared = LLVMGetNamedFunction(code.module(), symbol.c_str())) return declared;
  std::vector parameters(node.operands.size(), type);
  const Value function = LLVMAddFunction(
      code.module(), symbol.c_str(),
      LLVMFunctionType(type, parameters.data(), static_cast<unsigned>(parameters.size()), 0));
  for (const char* attribute : {"memory", "nounwind", "willreturn", "nonlazybind"}) {
    code.add_attribute(function, LLVMAttributeFunctionIndex, attribute);
  }
  return function;
}

/// Calls `function` with one register of each operand at a time, and joins what it gives.
Value by_register(const Lanes& lanes, const Values& operands,
                  const std::function<Value(const Values&)>& function) {
  const Code& code = lanes.code;
  const unsigned width = register_lanes(lanes.isa);
  const unsigned count = length(operands[0]);
  const auto part = [&](Value value, unsigned first) {
    if (count == 0) return width == 1 ? value : code.splat(value, width);
    return width == 1 ? code.element(value, first) : code.slice(value, first, width);
  };
  Values results;
  for (unsigned first = 0; first < std::max(count, 1U); first += width) {
    Values arguments;
    for (const Value operand : operands) arguments.push_back(part(operand, first));
    const Value result = function(arguments);
    results.push_back(width == 1 ? code.splat(result, 1) : result);
  }
  const Value whole = code.concatenate(results);
  return count == 0 ? code.element(whole, 0) : code.slice(whole, 0, count);
}

/// Float arithmetic in the shape of one value.
class Reals {
 public:
  Reals(const Code& code, Type type, Value like) : code_(code), type_(type), like_(like) {}

  Value operator()(double value) const {
    LLVMTypeRef integers = shaped_like(code_.int_type(bits(type_)), like_);
    return LLVMConstBitCast(integer(integers, float_bits(value, type_)), LLVMTypeOf(like_));
  }
  [[nodiscard]] Value times(Value a, Value b) const { return code_.binary(LLVMFMul, a, b); }
  [[nodiscard]] Value fma(Value a, Value b, Value c) const {
    return code_.intrinsic("llvm.fma", {LLVMTypeOf(like_)}, {a, b, c});
  }
  [[nodiscard]] Value less(Value a, Value b) const {
    return LLVMBuildFCmp(code_, LLVMRealOLT, a, b, "");
  }

 private:
  const Code& code_;
  Type type_;
  Value like_;
};

bool is_written_out(const Lanes& lanes, const Node& node) {
  return has_fma_and_halves(lanes.isa) && node.type == Type::f32 && node.varying();
}

/// Step for step what the function in maths/exponential.hpp does, so it gives the same bits.
Value exponential(const Lanes& lanes, Value x) {
  using namespace maths;
  const Code& code = lanes.code;
  const Reals real(code, Type::f32, x);
  x = code.select(real.less(x, real(-exp_reach)), real(-exp_reach), x);
  x = code.select(real.less(real(exp_reach), x), real(exp_reach), x);
  const Value shifted = real.fma(x, real(std::numbers::log2e), real(rounding_shift));
  const Value n = code.binary(LLVMFSub, shifted, real(rounding_shift));
  const Value r = real.fma(n, real(-ln2_low), real.fma(n, real(-ln2_high), x));
  const Value square = real.times(r, r);
  const auto [c0, c1, c2, c3, c4] = exp_tail;
  const Value higher = real.fma(real.fma(real(c4), r, real(c3)), r, real(c2));
  const Value tail = real.fma(higher, square, real.fma(real(c1), r, real(c0)));
  const Value value = code.binary(LLVMFAdd, real.fma(tail, square, r), real(1));

  if (lanes.isa == Isa::avx512) {
    const Value current_rounding = code.u32(4);
    return by_register(lanes, {value, n}, [&](const Values& part) {
      return code.intrinsic(
          "llvm.x86.avx512.mask.scalef.ps.512", {},
          {part[0], part[1], part[0], LLVMConstAllOnes(code.int_type(16)), current_rounding});
    });
  }
  // Two normal powers of two reach every result.
  const auto power = [&](Value exponent) {
    const Value field = code.with(LLVMShl, code.with(LLVMAdd, exponent, 127), 23);
    return code.cast(LLVMBitCast, field, lanes.type(Type::f32));
  };
  const Value exponent = code.with(LLVMSub, code.cast(LLVMBitCast, shifted, code.int_type(32)),
                                   std::bit_cast<std::uint32_t>(rounding_shift));
  const Value half = code.with(LLVMAShr, exponent, 1);
  return real.times(real.times(value, power(half)), power(code.binary(LLVMSub, exponent, half)));
}

}  // namespace

Value emit_maths(const Lanes& lanes, const Node& node, const Values& operands) {
  if (static_cast<ir::MathsFunction>(node.immediate) == ir::MathsFunction::exp &&
      is_written_out(lanes, node)) {
    return exponential(lanes, operands[0]);
  }
  return by_register(lanes, operands, [&](const Values& arguments) {
    return lanes.code.call(maths_function(lanes.code, node, LLVMTypeOf(arguments[0])), arguments);
  });
}

/// The processor's estimate and one correction are several times quicker than a root and a
/// division.
Value emit_inverse_sqrt(const Lanes& lanes, const Node& node, Value x) {
  const Code& code = lanes.code;
  const Reals real(code, node.type, x);
  // AVX2's estimate takes a denormal for 0.
  if (!is_written_out(lanes, node) || (lanes.isa == Isa::avx2 && lanes.keeps_denormals)) {
    return code.binary(LLVMFDiv, real(1), code.intrinsic("llvm.sqrt", {LLVMTypeOf(x)}, {x}));
  }
  const Value estimate = by_register(lanes, {x}, [&](const Values& part) {
    if (lanes.isa == Isa::avx2) return code.intrinsic("llvm.x86.avx.rsqrt.ps.256", {}, part);
    if (lanes.isa == Isa::neon) {
      return code.intrinsic("llvm.aarch64.neon.frsqrte", {LLVMTypeOf(part[0])}, part);
    }
    return code.intrinsic("llvm.x86.avx512.rsqrt14.ps.512", {},
                          {part[0], part[0], LLVMConstAllOnes(code.int_type(16))});
  });
  // The answer is the estimate over the root of 1 - error. Fourteen bits need one term of that
  // series, AVX2's twelve need two, and NEON's eight need three.
  const Value error = real.fma(LLVMBuildFNeg(code, real.times(x, estimate), ""), estimate, real(1));
  constexpr std::array coefficients{0.5, 0.375, 0.3125};
  std::size_t terms = lanes.isa == Isa::avx512 ? 1 : lanes.isa == Isa::avx2 ? 2 : 3;
  Value series = real(coefficients[--terms]);
  while (terms != 0) series = real.fma(error, series, real(coefficients[--terms]));
  const Value corrected = real.fma(real.times(estimate, series), error, estimate);
  // An estimate of 0, infinity or NaN stands.
  return code.select(real.less(real(-1), error), corrected, estimate);
}

}  // namespace heddle::cpu::emit
