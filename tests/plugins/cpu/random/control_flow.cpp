#include <algorithm>
#include <numeric>

#include "statements.hpp"

namespace heddle::random {

/// The scope under a condition. Where converged code diverges, no jump may leave: it would take
/// some invocations past a barrier. Only ending an invocation is safe.
Scope Statements::enter(Scope scope, bool uniform) const {
  ++scope.depth;
  if (scope.converged && !uniform) {
    scope.converged = false;
    scope.may_break = false;
    scope.may_continue = false;
    scope.may_return = scope.may_return && in_main(scope) && limits_.return_before_barrier;
  }
  return scope;
}

Block Statements::nested(Scope scope, std::uint32_t jump_percent) {
  Block block;
  const std::size_t outer_names = scope.names.size();
  fill(block, scope, 1 + dice_.below(4));
  observe(block, scope, outer_names);
  if (dice_.chance(jump_percent)) end_with_jump(block, scope);
  return block;
}

void Statements::end_with_jump(Block& block, const Scope& scope) {
  std::vector<Kind> kinds;
  if (scope.may_break) kinds.insert(kinds.end(), 4, Kind::break_out);
  if (scope.may_continue) kinds.insert(kinds.end(), 3, Kind::continue_loop);
  // A return from `main` hides all the code after it, so those are rare.
  if (scope.may_return && (!in_main(scope) || dice_.chance(scope.converged ? 20 : 60))) {
    kinds.push_back(Kind::return_from);
  }
  if (kinds.empty()) return;
  Statement s{.kind = dice_.pick(kinds)};
  if (s.kind == Kind::return_from) {
    if (in_main(scope)) store_hash(block);
    if (const auto& result = program_.functions[scope.function].result) {
      s.operands = {write(scope).any(result->type, 1)};
    }
  }
  block.push_back(std::move(s));
}

void Statements::add_jump(Block& block, const Scope& scope) {
  const bool uniform = dice_.chance(scope.converged && scope.may_break ? 70 : 20);
  Block body;
  end_with_jump(body, enter(scope, uniform));
  if (body.empty()) return;
  Expression condition = write(scope, uniform).any(Type::boolean, 1);
  if (body.back().kind == Kind::return_from && dice_.chance(70)) {
    condition = binary(Op::logical_and, condition, write(scope, uniform).any(Type::boolean, 0));
  }
  block.push_back({.kind = Kind::branch, .operands = {condition}, .bodies = {body, {}}});
}

void Statements::add_branch(Block& block, const Scope& scope) {
  const bool uniform = dice_.chance(30);
  const Scope inner = enter(scope, uniform);
  block.push_back({.kind = Kind::branch,
                   .operands = {write(scope, uniform).any(Type::boolean)},
                   .bodies = {nested(inner, 25), dice_.chance(50) ? nested(inner, 10) : Block()}});
}

void Statements::add_choice(Block& block, const Scope& scope) {
  const bool uniform = dice_.chance(30);
  Scope inner = enter(scope, uniform);
  inner.may_break = true;
  inner.subgroups = scope.subgroups && uniform;

  const std::uint32_t range = 3 + dice_.below(4);
  std::vector<int> labels(range + 1);
  std::iota(labels.begin(), labels.end(), default_label);
  Statement s{.kind = Kind::choice, .operands = {write(scope, uniform).below(range)}};
  for (unsigned bodies = 2 + dice_.below(3); bodies > 0 && !labels.empty(); --bodies) {
    std::vector<int>& own = s.labels.emplace_back();
    do {
      const auto label = labels.begin() + dice_.below(labels.size());
      own.push_back(*label);
      labels.erase(label);
    } while (!labels.empty() && dice_.chance(20));
    s.bodies.push_back(nested(inner, 65));
  }
  block.push_back(std::move(s));
}

/// Every loop counts towards a bound that cannot pass a limit, whatever its body does.
void Statements::add_loop(Block& block, Scope& scope) {
  const std::uint32_t passes = dice_.pick({2, 3, 4, 4, 6, 9, 20});
  if (scope.passes * passes > most_passes) return;
  // A loop may have a uniform counter and still be left at different times.
  const bool converged = scope.converged && dice_.chance(55);
  const bool uniform = converged || dice_.chance(40);
  Scope inner = enter(scope, converged);
  inner.may_break = true;
  inner.may_continue = true;
  inner.passes *= passes;
  summary_.passes = std::max(summary_.passes, inner.passes);

  const Type type = dice_.chance(80) ? dice_.pick({Type::u32, Type::i32}) : random_type(dice_);
  const std::size_t counter = new_variable(scope, type);
  const Expression i = read(program_, counter);
  const auto up_to = [&](std::uint32_t most, std::uint32_t constant_percent) {
    return dice_.chance(constant_percent) ? constant(most, type)
                                          : convert(type, write(scope, uniform).below(most + 1));
  };
  Expression start = dice_.chance(70) ? constant(0, type) : up_to(2, 30);
  Expression condition = binary(Op::less, i, up_to(passes, 35));
  Expression next = binary(Op::add, i, constant(dice_.chance(85) ? 1 : 2, type));
  if (dice_.chance(15)) {
    start = binary(Op::add, convert(type, write(scope, uniform).below(passes)), constant(1, type));
    condition = binary(Op::less, constant(0, type), i);
    next = binary(Op::subtract, i, constant(1, type));
  } else if (!converged && scope.sees_group && bits(type) >= 32 && dice_.chance(25)) {
    // The workgroup strides through a range.
    const std::uint32_t size = program_.group_size();
    start = convert(type, built_in(BuiltIn::local_index));
    condition =
        binary(Op::less, i, convert(type, write(scope, true).below(Value{size} * passes + 1, 0)));
    next = binary(Op::add, i, constant(size, type));
  }
  const Name name{.variable = counter, .uniform = converged, .writable = false};
  inner.names.push_back(name);
  if (dice_.chance(20)) {
    condition = binary(Op::logical_and, condition, write(inner, converged).any(Type::boolean, 1));
  }

  Statement s{.kind = Kind::loop, .operands = {condition}, .bodies = {nested(inner, 5)}};
  Block& body = s.bodies[0];
  if (dice_.chance(55)) {
    s.target = counter;
    s.operands.push_back(next);
  } else {
    body.insert(body.begin(), assignment(counter, next));
    if (dice_.chance(40) && (converged || limits_.divergent_do_loops)) {
      s.kind = Kind::do_loop;
    } else if (dice_.chance(50)) {
      body.insert(body.begin(), {.kind = Kind::branch,
                                 .operands = {{Op::logical_not, Type::boolean, 0, {condition}}},
                                 .bodies = {{{.kind = Kind::break_out}}, {}}});
      s.operands = {constant(1, Type::boolean)};
    }
  }
  block.push_back(assignment(counter, start));
  block.push_back(std::move(s));
  scope.names.push_back(name);
}

}  // namespace heddle::random
