#include "compiler/ir/facts.hpp"

#include <algorithm>
#include <bit>

namespace heddle::cpu::ir {
namespace {

/// Expressions of the lane number are evaluated and copied by recursion.
constexpr unsigned max_per_lane_depth = 24;

struct Range {
  std::uint64_t low;
  std::uint64_t high;
};

std::uint64_t fill_below(std::uint64_t value) {
  return value == 0 ? 0 : ~std::uint64_t{0} >> std::countl_zero(value);
}

Range decided(bool always, bool never) { return {always ? 1U : 0U, never ? 0U : 1U}; }

Range binary_range(Op op, Type type, const Facts& a, const Facts& b) {
  const std::uint64_t most = all_ones(type);
  const Range any{0, most};
  const bool apart = a.high < b.low || b.high < a.low;
  switch (op) {
    case Op::add:
      // Still one interval if both ends wrap, as when a negative constant is added.
      if ((a.low > most - b.low) != may_wrap(op, type, a, b)) return any;
      return {(a.low + b.low) & most, (a.high + b.high) & most};
    case Op::sub: return a.low >= b.high ? Range{a.low - b.high, a.high - b.low} : any;
    case Op::mul: return may_wrap(op, type, a, b) ? any : Range{a.low * b.low, a.high * b.high};
    case Op::udiv:
      return {a.low / std::max<std::uint64_t>(b.high, 1),
              a.high / std::max<std::uint64_t>(b.low, 1)};
    case Op::urem: return {0, std::min(a.high, b.high - 1)};
    case Op::lshr: return {0, a.high};
    case Op::bit_and: return {0, std::min(a.high, b.high)};
    case Op::bit_or: return {std::max(a.low, b.low), fill_below(a.high | b.high)};
    case Op::bit_xor: return {0, fill_below(a.high | b.high)};
    case Op::umin: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::umax: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::smax: return std::min(a.high, b.high) <= most / 2 ? Range{0, most / 2} : any;
    case Op::eq: return decided(false, apart);
    case Op::ne: return decided(apart, false);
    case Op::ult: return decided(a.high < b.low, a.low >= b.high);
    case Op::ule: return decided(a.high <= b.low, a.low > b.high);
    default: return any;
  }
}

Range range(const Function& function, const Node& node) {
  const Range any{0, all_ones(node.type)};
  const auto of = [&](std::size_t index) {
    return Range{node.operands[index]->facts.low, node.operands[index]->facts.high};
  };
  switch (node.op) {
    case Op::constant: return {node.immediate, node.immediate};
    case Op::local_index: return {0, function.invocations() - 1};
    case Op::local_row: return {0, function.rows() - 1};
    case Op::vector_base: return {0, std::uint64_t{function.vectors() - 1} * function.lanes};
    case Op::lane: return {0, function.lanes - 1};
    case Op::zext: return of(0);
    case Op::trunc: return of(0).high <= any.high ? of(0) : any;
    case Op::popcount:
    case Op::leading_zeros:
    case Op::trailing_zeros: return {0, bits(node.type)};
    case Op::select: return {std::min(of(1).low, of(2).low), std::max(of(1).high, of(2).high)};
    default:
      if (node.operands.size() != 2) return any;
      return binary_range(node.op, node.type, node.operands[0]->facts, node.operands[1]->facts);
  }
}

unsigned zeros(const Function& function, const Node& node) {
  const auto of = [&](std::size_t index) -> unsigned { return node.operands[index]->facts.zeros; };
  switch (node.op) {
    case Op::constant: return std::countr_zero(node.immediate);
    case Op::vector_base: return std::countr_zero(function.lanes);
    case Op::add:
    case Op::sub:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::urem: return std::min(of(0), of(1));
    case Op::bit_and: return std::max(of(0), of(1));
    case Op::mul: return of(0) + of(1);
    case Op::udiv: {
      const Node& divisor = *node.operands[1];
      const bool shifts = divisor.is_constant() && std::has_single_bit(divisor.immediate);
      return shifts && of(0) > of(1) ? of(0) - of(1) : 0;
    }
    case Op::shl:
    case Op::zext:
    case Op::sext:
    case Op::trunc: return of(0);
    case Op::select: return std::min(of(1), of(2));
    default: return 0;
  }
}

}  // namespace

bool may_wrap(Op op, Type type, const Facts& a, const Facts& b) {
  const std::uint64_t most = all_ones(type);
  return op == Op::add ? a.high > most - b.high : b.high != 0 && a.high > most / b.high;
}

Facts deduce_facts(const Function& function, const Node& node) {
  const auto [low, high] = range(function, node);
  const bool integer_operation = node.op >= Op::add && node.op <= Op::trunc;
  bool per_lane = node.is_constant() || node.op == Op::lane || integer_operation;
  unsigned depth = 0;
  for (const Node* operand : node.operands) {
    depth = std::max(depth, operand->facts.depth + 1U);
    per_lane &= operand->facts.per_lane && depth <= max_per_lane_depth;
  }
  return {.low = low,
          .high = high,
          .zeros = static_cast<std::uint8_t>(std::min(zeros(function, node), bits(node.type))),
          .per_lane = per_lane,
          .depth = static_cast<std::uint8_t>(per_lane ? depth : 0)};
}

}  // namespace heddle::cpu::ir
