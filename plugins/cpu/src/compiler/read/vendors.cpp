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
