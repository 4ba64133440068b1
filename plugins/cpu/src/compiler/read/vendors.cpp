#include "compiler/read/vendors.hpp"

namespace heddle::cpu::reader {

using ir::Op;

Number amd_trinary(std::uint32_t function, const Numbers& a) {
  // Numbered from 1: min3, max3 and mid3, each for float, unsigned and signed.
  const Op min = std::array{Op::fmin, Op::umin, Op::smin}[(function - 1) % 3];
  const Op max = std::array{Op::fmax, Op::umax, Op::smax}[(function - 1) % 3];
  const Number low = a[0].apply(min, a[1]);
  const Number high = a[0].apply(max, a[1]);
  if (function <= 3) return low.apply(min, a[2]);
  if (function <= 6) return high.apply(max, a[2]);
  return low.apply(max, high.apply(min, a[2]));
}

Numbers amd_cube_face(const Numbers& direction) {
  const Number x = direction[0];
  const Number y = direction[1];
  const Number z = direction[2];
  const auto size = [](Number v) { return v.apply(Op::fabs); };
  const Number on_z = (size(x) <= size(z)) & (size(y) <= size(z));
  const auto by_axis = [&](Number for_x, Number for_y, Number for_z) {
    return on_z.choose(for_z, (size(x) <= size(y)).choose(for_y, for_x));
  };
  const Number major = by_axis(x, y, z);
  const Number negative = major < x.real(0);
  const auto mirrored = [&](Number v) { return negative.choose(-v, v); };
  const auto coordinate = [&](Number v) { return v / size(major) * x.real(0.5) + x.real(0.5); };
  return {by_axis(x.real(0), x.real(2), x.real(4)) + negative.choose(x.real(1), x.real(0)),
          coordinate(by_axis(mirrored(-z), x, mirrored(x))),
          coordinate(by_axis(-y, mirrored(z), -y))};
}

Number intel_integer(spv::Op opcode, Number x, Number y) {
  const auto half_difference = [&](Op shift) { return (x ^ y).apply(shift, x.bits(1)); };
  const auto low_half = [&](Op extend) { return y.resize(ir::Type::i16).resize(x.type(), extend); };
  switch (opcode) {
    case spv::OpAbsISubINTEL: return x.apply(Op::smax, y) - x.apply(Op::smin, y);
    case spv::OpAbsUSubINTEL: return x.apply(Op::umax, y) - x.apply(Op::umin, y);
    case spv::OpIAddSatINTEL: return saturating_sum(x, y, true);
    case spv::OpUAddSatINTEL: return saturating_sum(x, y, false);
    case spv::OpISubSatINTEL: return ~saturating_sum(~x, y, true);
    case spv::OpUSubSatINTEL: return ~saturating_sum(~x, y, false);
    case spv::OpIAverageINTEL: return (x & y) + half_difference(Op::ashr);
    case spv::OpUAverageINTEL: return (x & y) + half_difference(Op::lshr);
    case spv::OpIAverageRoundedINTEL: return (x | y) - half_difference(Op::ashr);
    case spv::OpUAverageRoundedINTEL: return (x | y) - half_difference(Op::lshr);
    case spv::OpIMul32x16INTEL: return x * low_half(Op::sext);
    default: return x * low_half(Op::zext);
  }
}

}  // namespace heddle::cpu::reader
