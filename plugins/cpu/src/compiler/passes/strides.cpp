#include "compiler/passes/strides.hpp"

#include <algorithm>
#include <bit>

namespace heddle::cpu::passes {

using namespace ir;

namespace {

constexpr unsigned max_depth = 32;
/// Keeps the arithmetic on steps far from overflow.
constexpr std::int64_t max_step = 1 << 20;

bool is_signed(Op op) {
  return op == Op::smin || op == Op::smax || op == Op::sdiv || op == Op::srem || op == Op::ashr ||
         op == Op::sext;
}

using LaneValues = std::vector<std::uint64_t>;

const LaneValues& evaluate_lanes(const Node* value, std::uint32_t lanes,
                                 std::map<const Node*, LaneValues>& known) {
  if (const auto found = known.find(value); found != known.end()) return found->second;
  std::vector<const LaneValues*> inputs;
  for (const Node* operand : value->operands) {
    inputs.push_back(&evaluate_lanes(operand, lanes, known));
  }
  LaneValues values(lanes);
  for (std::uint32_t lane = 0; lane < lanes; ++lane) {
    std::array<std::uint64_t, 3> operands{};
    for (std::size_t i = 0; i < inputs.size(); ++i) operands[i] = (*inputs[i])[lane];
    values[lane] =
        value->op == Op::lane ? lane
        : value->is_constant()
            ? value->immediate
            : evaluate(value->op, value->type, value->operands[0]->type, operands).value();
  }
  return known[value] = std::move(values);
}

}  // namespace

std::vector<std::uint64_t> evaluate_per_lane(const Node* value, std::uint32_t lanes) {
  std::map<const Node*, LaneValues> known;
  return evaluate_lanes(value, lanes, known);
}

Node* LaneSubstitution::operator()(Node* value) {
  if (!value->varying()) return value;
  if (value->op == Op::lane) return lane_;
  Node*& copy = copies_[value];
  if (copy == nullptr) {
    Nodes operands;
    for (Node* operand : value->operands) operands.push_back((*this)(operand));
    copy = b_.make(value->op, value->type, std::move(operands), value->immediate);
  }
  return copy;
}

std::optional<std::int64_t> Strides::step(Node* value, unsigned depth) {
  if (!value->varying()) return 0;
  if (const auto found = steps_.find(value); found != steps_.end()) return found->second;
  const bool is_arithmetic = value->op >= Op::add && value->op <= Op::trunc;
  std::optional<std::int64_t> found;
  if (value->facts.per_lane) {
    found = step_of_lane_function(value);
  } else if (is_arithmetic && depth < max_depth) {
    found = step_of_operation(value, depth);
  }
  if (found && std::abs(*found) > max_step) found.reset();
  return steps_[value] = found;
}

std::optional<std::int64_t> Strides::step_of_lane_function(const Node* value) {
  const LaneValues values = evaluate_per_lane(value, lanes_);
  const auto rise = [&](std::uint32_t lane) {
    return as_signed(values[lane] - values[lane - 1], value->type);
  };
  for (std::uint32_t lane = 1; lane < lanes_; ++lane) {
    if (lane % run_ != 0 && rise(lane) != rise(1)) return std::nullopt;
  }
  return rise(1);
}

std::optional<std::int64_t> Strides::step_of_operation(Node* value, unsigned depth) {
  std::array<std::int64_t, 3> of{};
  for (std::size_t i = 0; i < value->operands.size(); ++i) {
    const auto found = step(value->operands[i], depth + 1);
    if (!found) return std::nullopt;
    of[i] = *found;
  }
  if (of == decltype(of){}) return 0;
  const Node* last = value->operands.back();
  switch (value->op) {
    case Op::add: return of[0] + of[1];
    case Op::sub: return of[0] - of[1];
    case Op::trunc: return of[0];
    case Op::select: return of[0] == 0 && of[1] == of[2] ? std::optional(of[1]) : std::nullopt;
    case Op::mul:
      if (!last->is_constant() || last->immediate > max_step) return std::nullopt;
      return of[0] * static_cast<std::int64_t>(last->immediate);
    default: break;
  }
  const auto likely = likely_step(value, of[0], of[1]);
  if (likely) assumed_.push_back(value);
  return likely;
}

std::optional<std::int64_t> Strides::likely_step(Node* value, std::int64_t left,
                                                 std::int64_t right) {
  const std::int64_t moving = left + right;
  const std::uint64_t span = static_cast<std::uint64_t>(moving) * run_;
  if ((left != 0 && right != 0) || moving < 0 || span > sign_bit(value->operands[0]->type)) {
    return std::nullopt;
  }
  const Node* still = value->operands[left != 0 ? value->operands.size() - 1 : 0];
  // A short period that runs do not divide ends inside one of them in most vectors.
  const bool spans_period =
      still->facts.high < span || (still->is_constant() && still->immediate % span != 0 &&
                                   still->immediate < 2 * span / run_ * lanes_);
  switch (value->op) {
    case Op::zext:
    case Op::sext:
    case Op::umin:
    case Op::umax:
    case Op::smin:
    case Op::smax: return moving;
    case Op::urem:
    case Op::srem: return right != 0 || spans_period ? std::nullopt : std::optional(moving);
    case Op::udiv:
    case Op::sdiv: return right != 0 || spans_period ? std::nullopt : std::optional(0);
    case Op::lshr:
    case Op::ashr:
      if (right != 0 || still->facts.high < std::bit_width(span - 1)) return std::nullopt;
      return 0;
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor: {
      const std::uint64_t keeps = value->op == Op::bit_and ? run_ - 1 : 0;
      const bool mixes = still->is_constant() && still->immediate % run_ != keeps;
      return moving != 1 || mixes ? std::nullopt : std::optional(1);
    }
    default: return std::nullopt;
  }
}

Node* Strides::holds(Builder& b) const {
  Node* all = b.boolean(true);
  for (std::uint32_t lane = 0; lane < lanes_; lane += run_) {
    LaneSubstitution first(b, b.u32(lane));
    for (Node* value : assumed_) all = b.binary(Op::bit_and, all, test(b, value, first));
  }
  return all;
}

/// Whether one operation has its likely step in one run, given that its operands have theirs.
Node* Strides::test(Builder& b, Node* value, LaneSubstitution& first) const {
  const auto step_of = [&](const Node* node) { return node->varying() ? steps_.at(node) : 0; };
  const bool left_moves = step_of(value->operands.front()) != 0;
  Node* moving = left_moves ? value->operands.front() : value->operands.back();
  const auto both = [&](Node* x, Node* y) { return b.binary(Op::bit_and, x, y); };
  const Op at_most = is_signed(value->op) ? Op::sle : Op::ule;
  const auto span = static_cast<std::uint64_t>(*step_of(moving)) * (run_ - 1);
  Node* low = first(moving);
  Node* high = b.with(Op::add, low, span);
  const std::uint64_t most = all_ones(low->type) >> (is_signed(value->op) ? 1 : 0);
  Node* rises = b.with(at_most, low, most - span);
  if (value->operands.size() == 1) return rises;

  Node* still = first(value->operands[left_moves ? 1 : 0]);
  switch (value->op) {
    case Op::umin:
    case Op::smin: return both(rises, b.binary(at_most, high, still));
    case Op::umax:
    case Op::smax: return both(rises, b.binary(at_most, still, low));
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
      return both(
          b.with(Op::eq, b.with(Op::urem, low, run_), 0),
          b.with(Op::eq, b.with(Op::urem, still, run_), value->op == Op::bit_and ? run_ - 1 : 0));
    case Op::lshr:
    case Op::ashr:
      return both(rises, b.binary(Op::eq, first(value), b.binary(value->op, high, still)));
    default: {
      // The run stays within one multiple of a positive divisor.
      Node* offset = b.binary(is_signed(value->op) ? Op::srem : Op::urem, low, still);
      Node* positive = both(b.with(Op::ule, low, most - span), b.with(Op::ule, still, most));
      return both(positive, b.binary(Op::ult, b.with(Op::add, offset, span), still));
    }
  }
}

}  // namespace heddle::cpu::passes
