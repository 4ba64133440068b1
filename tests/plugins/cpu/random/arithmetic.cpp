#include "arithmetic.hpp"

#include <algorithm>
#include <bit>

namespace heddle::random {
namespace {

std::int64_t as_signed(Value value) { return static_cast<std::int64_t>(value); }

bool less(Type type, Value a, Value b) {
  return is_signed(type) ? as_signed(a) < as_signed(b) : a < b;
}

Value divide(Op op, Type type, Value a, Value b) {
  if (b == 0 || b == wrap(type, ~Value{0})) return a;
  if (!is_signed(type)) return op == Op::divide ? a / b : a % b;
  if (op == Op::modulo) throw Undefined("a remainder of signed numbers");
  return static_cast<Value>(as_signed(a) / as_signed(b));
}

Value reverse(Value value) {
  Value result = 0;
  for (int bit = 0; bit < 32; ++bit) result |= (value >> bit & 1) << (31 - bit);
  return result;
}

Value identity(Op op, Type type) {
  const Value highest = is_signed(type) ? (Value{1} << (bits(type) - 1)) - 1 : ~Value{0};
  switch (op) {
    case Op::multiply: return 1;
    case Op::bit_and: return wrap(type, ~Value{0});
    case Op::min: return wrap(type, highest);
    case Op::max: return wrap(type, highest + 1);
    default: return 0;
  }
}

}  // namespace

Value compute(Op op, Type type, Value a, Value b, Value c) {
  const bool negative = less(type, a, 0);
  switch (op) {
    case Op::convert: return a;
    case Op::negate: return 0 - a;
    case Op::complement: return ~a;
    case Op::abs: return negative ? 0 - a : a;
    case Op::bit_count: return std::popcount(static_cast<std::uint32_t>(a));
    case Op::find_lsb: return a == 0 ? ~Value{0} : std::countr_zero(a);
    case Op::find_msb: return Value{63} - std::countl_zero(negative ? ~a : a);
    case Op::reverse: return reverse(a);
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::bit_and:
    case Op::logical_and: return a & b;
    case Op::bit_or:
    case Op::logical_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::min: return less(type, a, b) ? a : b;
    case Op::max: return less(type, a, b) ? b : a;
    case Op::divide:
    case Op::modulo: return divide(op, type, a, b);
    case Op::shift_left: return a << b % bits(type);
    case Op::shift_right: return negative ? ~(~a >> b % bits(type)) : a >> b % bits(type);
    case Op::less: return less(type, a, b);
    case Op::less_equal: return !less(type, b, a);
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::logical_not: return a == 0;
    case Op::clamp:
      if (less(type, c, b)) throw Undefined("a clamp to an empty range");
      return compute(Op::min, type, compute(Op::max, type, a, b), c);
    case Op::select: return a != 0 ? b : c;
    case Op::float_product: return a % 1024 * (b % 1024) + c % 1024;
    case Op::exchange: return b;
    case Op::compare_exchange: return a == c ? b : a;
    default: throw std::logic_error("not an arithmetic operation");
  }
}

Value compute(const Statement& statement, const Lanes& lanes, std::size_t lane, Value argument) {
  const Type type = statement.operands[0].type;
  const auto fold = [&](Op op, std::size_t begin, std::size_t end, Type as) {
    Value result = identity(op, as);
    for (std::size_t i = begin; i < end; ++i) {
      if (lanes[i]) result = wrap(as, compute(op, as, result, *lanes[i]));
    }
    return result;
  };
  const auto from = [&](Value source) {
    return source < lanes.size() ? lanes[source].value_or(0) : 0;
  };
  const auto first = std::ranges::find_if(lanes, &std::optional<Value>::has_value);
  const std::size_t size = lanes.size();
  switch (statement.subgroup_op) {
    case SubgroupOp::reduce: return fold(statement.op, 0, size, type);
    case SubgroupOp::inclusive: return fold(statement.op, 0, lane + 1, type);
    case SubgroupOp::exclusive: return fold(statement.op, 0, lane, type);
    case SubgroupOp::clustered: {
      const std::size_t begin = lane - lane % argument;
      return fold(statement.op, begin, begin + argument, type);
    }
    case SubgroupOp::elect: return &*first == &lanes[lane];
    case SubgroupOp::all: return fold(Op::bit_and, 0, size, type);
    case SubgroupOp::any: return fold(Op::bit_or, 0, size, type);
    case SubgroupOp::all_equal: return fold(Op::min, 0, size, type) == fold(Op::max, 0, size, type);
    case SubgroupOp::broadcast_first: return **first;
    case SubgroupOp::ballot: {
      Value mask = 0;
      for (std::size_t i = 0; i < size; ++i) mask |= from(i) << i;
      return mask;
    }
    case SubgroupOp::ballot_count: return fold(Op::add, 0, size, Type::u32);
    case SubgroupOp::ballot_inclusive: return fold(Op::add, 0, lane + 1, Type::u32);
    case SubgroupOp::ballot_exclusive: return fold(Op::add, 0, lane, Type::u32);
    case SubgroupOp::shuffle: return from(argument % size);
    case SubgroupOp::shuffle_xor:
    case SubgroupOp::quad_swap: return from(lane ^ argument);
    case SubgroupOp::shuffle_up: return from(lane - argument);
    case SubgroupOp::shuffle_down: return from(lane + argument);
    case SubgroupOp::broadcast: return from(argument);
    case SubgroupOp::quad_broadcast: return from(lane - lane % 4 + argument);
  }
  return 0;
}

}  // namespace heddle::random
