#pragma once

#include "compiler/ir/builder.hpp"

namespace heddle::cpu::reader {

/// A scalar with operators that build IR, so that a formula reads as one. Integers are signed in
/// `/`, `<` and `<=`, and unsigned in `>>`.
class Number {
 public:
  Number(ir::Builder& builder, ir::Node* node) : builder_(&builder), node_(node) {}

  operator ir::Node*() const { return node_; }
  [[nodiscard]] ir::Type type() const { return node_->type; }
  [[nodiscard]] ir::Builder& builder() const { return *builder_; }

  /// Constants of the same type.
  [[nodiscard]] Number bits(std::uint64_t bits) const {
    return wrap(builder_->constant(type(), bits));
  }
  [[nodiscard]] Number real(double value) const { return wrap(builder_->real(type(), value)); }

  [[nodiscard]] Number apply(ir::Op op) const { return wrap(builder_->unary(op, node_)); }
  [[nodiscard]] Number apply(ir::Op op, Number other) const {
    return wrap(builder_->binary(op, node_, other));
  }
  [[nodiscard]] Number convert(ir::Op op, ir::Type to) const {
    return wrap(builder_->make(op, to, {node_}));
  }
  [[nodiscard]] Number resize(ir::Type to, ir::Op extend = ir::Op::zext) const {
    return wrap(builder_->resize(node_, to, extend));
  }
  [[nodiscard]] Number bitcast(ir::Type to) const { return convert(ir::Op::bitcast, to); }
  [[nodiscard]] Number as_integer() const { return bitcast(ir::integer_type(ir::bits(type()))); }

  Number operator+(Number y) const { return either(ir::Op::add, ir::Op::fadd, y); }
  Number operator-(Number y) const { return either(ir::Op::sub, ir::Op::fsub, y); }
  Number operator*(Number y) const { return either(ir::Op::mul, ir::Op::fmul, y); }
  Number operator/(Number y) const { return either(ir::Op::sdiv, ir::Op::fdiv, y); }
  Number operator<(Number y) const { return either(ir::Op::slt, ir::Op::flt, y); }
  Number operator<=(Number y) const { return either(ir::Op::sle, ir::Op::fle, y); }
  [[nodiscard]] Number equals(Number y) const { return either(ir::Op::eq, ir::Op::feq, y); }
  Number operator&(Number y) const { return apply(ir::Op::bit_and, y); }
  Number operator|(Number y) const { return apply(ir::Op::bit_or, y); }
  Number operator^(Number y) const { return apply(ir::Op::bit_xor, y); }
  Number operator<<(Number y) const { return apply(ir::Op::shl, y.resize(type())); }
  Number operator>>(Number y) const { return apply(ir::Op::lshr, y.resize(type())); }
  Number operator~() const { return wrap(builder_->invert(node_)); }
  Number operator-() const { return is_float(type()) ? apply(ir::Op::fneg) : bits(0) - *this; }

  /// Of a condition.
  [[nodiscard]] Number choose(Number if_true, Number if_false) const {
    return wrap(builder_->select(node_, if_true, if_false));
  }

 private:
  [[nodiscard]] Number wrap(ir::Node* node) const { return {*builder_, node}; }
  [[nodiscard]] Number either(ir::Op integer, ir::Op real, Number y) const {
    return apply(is_float(type()) ? real : integer, y);
  }

  ir::Builder* builder_;
  ir::Node* node_;
};

using Numbers = std::vector<Number>;

/// `formula(0)` to `formula(count - 1)`.
template <typename Formula>
Numbers tabulate(std::size_t count, Formula formula) {
  Numbers results;
  for (std::size_t i = 0; i < count; ++i) results.push_back(formula(i));
  return results;
}

/// The same bits as scalars of another type, with the low bits first.
Numbers reinterpret(const Numbers& parts, ir::Type type);

/// An integer like `count` with that many low bits set, up to all of them.
Number low_bits(Number count);

/// The number of the lowest, or highest, bit that is set; -1 if there is none.
Number lowest_bit(Number x);
Number highest_bit(Number x);

/// `magnitude`, which must not be negative, with the sign of `x`.
Number with_sign_of(Number x, Number magnitude);

Number is_infinite(Number x);

Number saturating_sum(Number x, Number y, bool is_signed);

/// The component at an index that is not constant, or 0 if there is none.
Number pick(const Numbers& vector, Number index);

Number dot(const Numbers& x, const Numbers& y);

}  // namespace heddle::cpu::reader
