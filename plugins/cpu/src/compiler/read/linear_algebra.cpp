// Products of vectors and matrices. A matrix is its columns, one after another.
#include "compiler/read/instructions.hpp"

namespace heddle::cpu::reader {
namespace {

using ir::Op;

/// `inner` is the number of the left matrix's columns, and of the right one's rows.
Numbers product(const Numbers& left, const Numbers& right, std::size_t inner) {
  const std::size_t rows = left.size() / inner;
  return tabulate(rows * (right.size() / inner), [&](std::size_t i) {
    return dot(tabulate(inner, [&](std::size_t k) { return left[k * rows + i % rows]; }),
               tabulate(inner, [&](std::size_t k) { return right[i / rows * inner + k]; }));
  });
}

Numbers transpose(const Numbers& matrix, std::size_t columns) {
  const std::size_t rows = matrix.size() / columns;
  return tabulate(matrix.size(),
                  [&](std::size_t i) { return matrix[i % columns * rows + i / columns]; });
}

Number integer_dot(Context& c, Instruction in, Op extend_left, Op extend_right) {
  const auto widened = [&](Id id, Op extend) {
    Numbers parts = c.numbers(id);
    if (parts.size() == 1) parts = reinterpret(parts, ir::Type::i8);
    for (Number& part : parts) part = part.resize(c.result_type(in).scalar, extend);
    return parts;
  };
  const Number sum = dot(widened(in[2], extend_left), widened(in[3], extend_right));
  const bool accumulates = in.opcode() >= spv::OpSDotAccSat;
  return accumulates ? saturating_sum(sum, c.number(in[4]), extend_left == Op::sext) : sum;
}

}  // namespace

bool read_linear_algebra(Context& c, Instruction in) {
  switch (in.opcode()) {
    case spv::OpDot:
    case spv::OpVectorTimesMatrix:
    case spv::OpMatrixTimesVector:
    case spv::OpMatrixTimesMatrix:
      c.define(in, product(c.numbers(in[2]), c.numbers(in[3]), c.value(in[2]).type->length));
      break;
    case spv::OpOuterProduct: c.define(in, product(c.numbers(in[2]), c.numbers(in[3]), 1)); break;
    case spv::OpTranspose:
      c.define(in, transpose(c.numbers(in[2]), c.value(in[2]).type->length));
      break;
    case spv::OpSDot:
    case spv::OpSDotAccSat: c.define(in, Numbers{integer_dot(c, in, Op::sext, Op::sext)}); break;
    case spv::OpUDot:
    case spv::OpUDotAccSat: c.define(in, Numbers{integer_dot(c, in, Op::zext, Op::zext)}); break;
    case spv::OpSUDot:
    case spv::OpSUDotAccSat: c.define(in, Numbers{integer_dot(c, in, Op::sext, Op::zext)}); break;
    default: return false;
  }
  return true;
}

}  // namespace heddle::cpu::reader
