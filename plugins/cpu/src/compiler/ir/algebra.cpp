// Integer and boolean identities. Floats keep the values that the source gives them.
//
// Beyond the usual folding, the rules keep index arithmetic in the form `base + offset`, where the
// offset depends only on the lane. That is how `(vector_base + lane) / 16` is seen to be the same
// in every lane, and `% 16` to keep lanes contiguous. To need those rules once only, constant
// shifts and low masks are written as multiplication, division and remainder.
#include "compiler/ir/algebra.hpp"

#include <algorithm>
#include <bit>

#include "compiler/ir/facts.hpp"

namespace heddle::cpu::ir {
namespace {

bool commutes(Op op) {
  return op == Op::add || op == Op::mul || (op >= Op::bit_and && op <= Op::smax) || op == Op::eq ||
         op == Op::ne;
}

/// Constants go last, and then values of the lane alone.
auto rank(const Node* node) {
  return std::pair(int{node->facts.per_lane} + int{node->is_constant()}, node->id);
}

bool has_offset(const Node* node) {
  return node->op == Op::add && !node->operands[0]->facts.per_lane &&
         node->operands[1]->facts.per_lane;
}

bool has_constant(const Node* node, Op op) {
  return node->op == op && node->operands[1]->is_constant();
}

std::optional<Op> unsigned_twin(Op op) {
  switch (op) {
    case Op::sdiv: return Op::udiv;
    case Op::srem: return Op::urem;
    case Op::ashr: return Op::lshr;
    case Op::smin: return Op::umin;
    case Op::smax: return Op::umax;
    case Op::slt: return Op::ult;
    case Op::sle: return Op::ule;
    case Op::sext: return Op::zext;
    default: return std::nullopt;
  }
}

/// Whether adding `offset` to `base` only sets bits below both its alignment and `zeros`.
bool fits_below(const Node* offset, const Node* base, unsigned zeros = 63) {
  return offset->facts.high >> std::min({unsigned{base->facts.zeros}, zeros, 63U}) == 0;
}

/// Whether `x < limit` is the same in every lane, because both it and `x`'s base are aligned.
bool is_decided_by_base(const Node* x, const Node* limit) {
  return has_offset(x) && fits_below(x->operands[1], x->operands[0], limit->facts.zeros);
}

/// Does an operation on halves in single precision. That rounds as half precision would.
Node* widen_halves(Builder& b, Op op, Type type, Nodes operands) {
  for (Node*& operand : operands) {
    if (operand->type == Type::f16) operand = b.make(Op::fconvert, Type::f32, {operand});
  }
  Node* wide = b.make(op, type == Type::f16 ? Type::f32 : type, std::move(operands));
  return type == Type::f16 ? b.make(Op::fconvert, type, {wide}) : wide;
}

class Rules {
 public:
  explicit Rules(Builder& builder) : b_(builder) {}

  Node* binary(Op op, Node* x, Node* y) {
    switch (op) {
      case Op::add: return add(x, y);
      case Op::sub: return subtract(x, y);
      case Op::mul: return multiply(x, y);
      case Op::udiv: return y->is_constant() ? divide(x, y) : nullptr;
      case Op::urem: return y->is_constant() ? remainder(x, y) : nullptr;
      case Op::sdiv: return y->equals(1) ? x : nullptr;
      case Op::shl:
      case Op::lshr:
        if (!y->is_constant()) return nullptr;
        return b_.with(op == Op::shl ? Op::mul : Op::udiv, x,
                       std::uint64_t{1} << y->immediate % bits(x->type));
      case Op::bit_and: return bit_and(x, y);
      case Op::bit_or: return bit_or(x, y);
      case Op::bit_xor: return bit_xor(x, y);
      case Op::umin:
        return x->facts.high <= y->facts.low ? x : y->facts.high <= x->facts.low ? y : nullptr;
      case Op::umax:
        return x->facts.high <= y->facts.low ? y : y->facts.high <= x->facts.low ? x : nullptr;
      case Op::eq:
      case Op::ne: return equality(op, x, y);
      case Op::ult:
        if (is_decided_by_base(x, y)) return b_.binary(op, x->operands[0], y);
        [[fallthrough]];
      case Op::slt: return x == y ? b_.boolean(false) : nullptr;
      case Op::ule:
        if (is_decided_by_base(y, x)) return b_.binary(op, x, y->operands[0]);
        [[fallthrough]];
      case Op::sle: return x == y ? b_.boolean(true) : nullptr;
      default: return nullptr;
    }
  }

  Node* select(Node* condition, Node* x, Node* y) {
    if (condition->is_constant()) return condition->immediate != 0 ? x : y;
    if (x == y) return x;
    if (has_constant(condition, Op::bit_xor)) return b_.select(condition->operands[0], y, x);
    if (x->type != Type::b1) return nullptr;
    // glslang writes `a || b` as a choice on `!a` between b and a.
    if (is_comparison(condition->op) && y == b_.invert(condition))
      return b_.binary(Op::bit_or, y, x);
    if (y->equals(0) || y == condition) return b_.binary(Op::bit_and, condition, x);
    if (x->equals(1) || x == condition) return b_.binary(Op::bit_or, condition, y);
    if (y->equals(1)) return b_.binary(Op::bit_or, b_.invert(condition), x);
    if (x->equals(0)) return b_.binary(Op::bit_and, b_.invert(condition), y);
    return nullptr;
  }

  Node* convert(Op op, Type type, Node* x) {
    if (x->type == type) return x;
    if (op == x->op && op != Op::fconvert) return b_.make(op, type, x->operands);
    if (op == Op::zext && x->op == Op::trunc && x->operands[0]->type == type) {
      return b_.with(Op::bit_and, x->operands[0], all_ones(x->type));
    }
    if (op == Op::trunc && (x->op == Op::zext || x->op == Op::sext)) {
      return b_.resize(x->operands[0], type, x->op);
    }
    return nullptr;
  }

 private:
  Node* add(Node* x, Node* y) {
    if (y->equals(0)) return x;
    if (y->is_constant() && has_constant(x, Op::add)) {
      return b_.with(Op::add, x->operands[0], x->operands[1]->immediate + y->immediate);
    }
    if (has_offset(x) && y->facts.per_lane) {
      return sum(x->operands[0], sum(x->operands[1], y));
    }
    if (has_offset(x)) return sum(sum(x->operands[0], y), x->operands[1]);
    if (has_offset(y)) return sum(sum(x, y->operands[0]), y->operands[1]);
    return nullptr;
  }

  Node* subtract(Node* x, Node* y) {
    if (x == y) return b_.constant(x->type, 0);
    if (y->is_constant() || (y->facts.per_lane && !x->facts.per_lane)) return sum(x, negative(y));
    if (has_offset(x)) return sum(b_.binary(Op::sub, x->operands[0], y), x->operands[1]);
    if (has_offset(y)) return sum(b_.binary(Op::sub, x, y->operands[0]), negative(y->operands[1]));
    return nullptr;
  }

  Node* multiply(Node* x, Node* y) {
    if (y->equals(1)) return x;
    if (!y->is_constant()) return nullptr;
    if (has_constant(x, Op::mul)) {
      return b_.with(Op::mul, x->operands[0], x->operands[1]->immediate * y->immediate);
    }
    if (has_offset(x)) return distribute(Op::mul, x, y);
    return nullptr;
  }

  Node* divide(Node* x, Node* y) {
    if (y->immediate <= 1) return x;
    if (!has_offset(x)) return nullptr;
    Node* base = x->operands[0];
    Node* offset = x->operands[1];
    if (fits_below(offset, base, y->facts.zeros)) return b_.binary(Op::udiv, base, y);
    const bool wraps = may_wrap(Op::add, x->type, base->facts, offset->facts);
    if (divides(y, base) && (!wraps || fits_below(offset, base))) {
      return distribute(Op::udiv, x, y);
    }
    return nullptr;
  }

  Node* remainder(Node* x, Node* y) {
    if (y->immediate <= 1 || divides(y, x)) return b_.constant(x->type, 0);
    if (x->facts.high < y->immediate) return x;
    if (!has_offset(x)) return nullptr;
    Node* base = x->operands[0];
    Node* offset = x->operands[1];
    if (divides(y, base)) return b_.binary(Op::urem, offset, y);
    if (fits_below(offset, base, y->facts.zeros)) return sum(b_.binary(Op::urem, base, y), offset);
    return nullptr;
  }

  Node* bit_and(Node* x, Node* y) {
    if (x == y || y->equals(all_ones(y->type))) return x;
    if (y->is_constant() && std::has_single_bit(y->immediate + 1)) {
      return b_.with(Op::urem, x, y->immediate + 1);
    }
    if (y->is_constant() && has_offset(x) &&
        fits_below(x->operands[1], x->operands[0], y->facts.zeros)) {
      return b_.binary(Op::bit_and, x->operands[0], y);
    }
    return nullptr;
  }

  Node* bit_or(Node* x, Node* y) {
    if (x == y || y->equals(0)) return x;
    if (y->equals(all_ones(y->type))) return y;
    if (x->type != Type::b1 && (fits_below(y, x) || fits_below(x, y))) return sum(x, y);
    return nullptr;
  }

  Node* bit_xor(Node* x, Node* y) {
    if (y->equals(0)) return x;
    if (x == y) return b_.constant(x->type, 0);
    if (!y->is_constant()) return nullptr;
    if (has_constant(x, Op::bit_xor)) {
      return b_.with(Op::bit_xor, x->operands[0], x->operands[1]->immediate ^ y->immediate);
    }
    if (has_offset(x) && fits_below(x->operands[1], x->operands[0], y->facts.zeros)) {
      return sum(b_.binary(Op::bit_xor, x->operands[0], y), x->operands[1]);
    }
    const auto opposite = [&](Op op) { return b_.binary(op, x->operands[1], x->operands[0]); };
    switch (x->op) {
      case Op::eq: return opposite(Op::ne);
      case Op::ne: return opposite(Op::eq);
      case Op::ult: return opposite(Op::ule);
      case Op::ule: return opposite(Op::ult);
      case Op::slt: return opposite(Op::sle);
      case Op::sle: return opposite(Op::slt);
      default: return nullptr;
    }
  }

  Node* equality(Op op, Node* x, Node* y) {
    if (x == y) return b_.boolean(op == Op::eq);
    if (x->type == Type::b1) {
      Node* differ = b_.binary(Op::bit_xor, x, y);
      return op == Op::ne ? differ : b_.invert(differ);
    }
    if (y->is_constant() && x->op == Op::select && x->operands[1]->is_constant() &&
        x->operands[2]->is_constant()) {
      Node* if_true = b_.binary(op, x->operands[1], y);
      return b_.select(x->operands[0], if_true, b_.binary(op, x->operands[2], y));
    }
    return nullptr;
  }

  static bool divides(const Node* constant, const Node* value) {
    return std::has_single_bit(constant->immediate) && value->facts.zeros >= constant->facts.zeros;
  }

  Node* distribute(Op op, const Node* x, Node* y) {
    Node* base = b_.binary(op, x->operands[0], y);
    return sum(base, b_.binary(op, x->operands[1], y));
  }

  Node* sum(Node* x, Node* y) { return b_.binary(Op::add, x, y); }
  Node* negative(Node* x) { return b_.binary(Op::sub, b_.constant(x->type, 0), x); }

  Builder& b_;
};

}  // namespace

Node* apply_algebra(Builder& builder, Op op, Type type, Nodes& operands) {
  if (operands.empty()) return nullptr;
  if (std::ranges::all_of(operands, &Node::is_constant)) {
    std::array<std::uint64_t, 3> values{};
    std::ranges::transform(operands, values.begin(), &Node::immediate);
    if (const auto bits = evaluate(op, type, operands[0]->type, values)) {
      return builder.constant(type, *bits);
    }
  }
  if (op >= Op::fadd && op != Op::fconvert &&
      (type == Type::f16 || operands[0]->type == Type::f16)) {
    return widen_halves(builder, op, type, operands);
  }
  if (commutes(op) && rank(operands[0]) > rank(operands[1])) std::swap(operands[0], operands[1]);
  if (const auto twin = unsigned_twin(op); twin && std::ranges::all_of(operands, is_non_negative)) {
    return builder.make(*twin, type, operands);
  }
  // x86 converts signed integers in one instruction, and unsigned ones in several.
  if (op == Op::u_to_f && is_non_negative(operands[0])) {
    return builder.make(Op::s_to_f, type, operands);
  }

  Rules rules(builder);
  if (op == Op::select) return rules.select(operands[0], operands[1], operands[2]);
  if ((op >= Op::zext && op <= Op::bitcast) || op == Op::fconvert) {
    return rules.convert(op, type, operands[0]);
  }
  return operands.size() == 2 ? rules.binary(op, operands[0], operands[1]) : nullptr;
}

}  // namespace heddle::cpu::ir
