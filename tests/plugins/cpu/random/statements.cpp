#include "statements.hpp"

#include <algorithm>
#include <bit>

namespace heddle::random {
namespace {

constexpr unsigned deepest_nesting = 5;

}  // namespace

void Statements::fill(Block& block, Scope& scope, unsigned count) {
  const std::size_t start = block.size();
  // Even with its size used up, a body gets one statement.
  while (block.size() < start + count && (summary_.size < size_ || block.size() == start)) {
    const std::size_t before = block.size();
    add_statement(block, scope);
    if (block.size() != before) ++summary_.size;
  }
}

void Statements::add_statement(Block& block, Scope& scope) {
  const bool may_nest = scope.depth < deepest_nesting && summary_.size < size_;
  // Few places allow a barrier, so those that do get more than their share.
  if (may_nest && scope.converged && dice_.chance(12)) return add_phase(block, scope);
  if (scope.depth < 2 && dice_.chance(8)) return add_call(block, scope);
  const std::uint32_t roll = dice_.below(may_nest ? 92 : 52);
  if (roll < 16) return add_assignment(block, scope);
  if (roll < 22) return add_hash(block, write(scope).any(random_type(dice_)));
  if (roll < 38) return add_write(block, scope);
  if (roll < 39) return add_ticket(block, scope);
  if (roll < 45) return add_subgroup(block, scope);
  if (roll < 52) return add_jump(block, scope);
  if (roll < 61) return add_call(block, scope);
  if (roll < 72) return add_branch(block, scope);
  if (roll < 77) return add_choice(block, scope);
  if (roll < 88) return add_loop(block, scope);
  add_phase(block, scope);
}

std::size_t Statements::new_variable(const Scope& scope, Type type) {
  program_.variables.push_back({type, scope.function});
  return program_.variables.size() - 1;
}

/// An old variable or a new one. Write the operands first, as they must not read a new one.
std::size_t Statements::result_variable(Scope& scope, Type type) {
  for (const Name& name : scope.names) {
    const bool fits = program_.variables[name.variable].type == type;
    if (fits && name.writable && !name.uniform && dice_.chance(30)) return name.variable;
  }
  scope.names.push_back({new_variable(scope, type)});
  return scope.names.back().variable;
}

void Statements::add_assignment(Block& block, Scope& scope) {
  Name name = dice_.pick(scope.names);
  const bool fresh = !name.writable || (name.uniform && !scope.converged) ||
                     dice_.chance(scope.depth == 0 ? 60 : 15);
  if (fresh) {
    name = {new_variable(scope, dice_.chance(10) ? Type::boolean : random_type(dice_)),
            scope.converged && dice_.chance(35)};
  }
  // A uniform value set under a divergent branch must stop being uniform after it.
  const Type type = program_.variables[name.variable].type;
  const bool uniform = name.uniform || dice_.chance(25);
  Expression value = dice_.chance(12) ? constant(random_value(dice_, type), type)
                                      : write(scope, uniform).any(type, 1 + dice_.below(2));
  if (!fresh && type != Type::boolean && dice_.chance(50)) {
    value =
        binary(dice_.pick({Op::add, Op::add, Op::bit_xor}), read(program_, name.variable), value);
  }
  block.push_back(assignment(name.variable, value));
  if (fresh) scope.names.push_back(name);
}

void Statements::add_hash(Block& block, Expression value) {
  if (bits(value.type) == 64) {
    value = binary(Op::add, value, binary(Op::shift_right, value, constant(32)));
  }
  block.push_back(
      assignment(hash_variable,
                 binary(Op::add, binary(Op::multiply, read(program_, hash_variable), constant(31)),
                        convert(Type::u32, std::move(value)))));
}

void Statements::observe(Block& block, const Scope& scope, std::size_t first) {
  for (std::size_t i = first; i < scope.names.size(); ++i) {
    const std::size_t variable = scope.names[i].variable;
    if (variable > hash_variable && dice_.chance(80)) add_hash(block, read(program_, variable));
  }
}

void Statements::store_hash(Block& block) {
  block.push_back(
      {.kind = Kind::store,
       .subject = hash_array,
       .operands = {read(program_, id_variable), constant(0), read(program_, hash_variable)}});
}

void Statements::initialise(Block& block, const Scope& scope, const Access& access) {
  const Array& array = program_.arrays[access.array];
  const bool own = access.mode == Mode::own;
  const std::size_t counter = new_variable(scope, Type::u32);
  const Expression k = read(program_, counter);
  const Expression index =
      own ? binary(Op::add, access.base, binary(Op::multiply, k, constant(access.step))) : k;
  Block body;
  for (std::uint32_t component = 0; component < array.width; ++component) {
    const Expression value =
        binary(Op::add, write(scope).any(array.type, 1), convert(array.type, index));
    body.push_back({.kind = Kind::store,
                    .subject = access.array,
                    .operands = {index, constant(component), value}});
  }
  block.push_back(assignment(counter, constant(0)));
  block.push_back({.kind = Kind::loop,
                   .target = counter,
                   .operands = {binary(Op::less, k, constant(own ? access.count : array.length)),
                                binary(Op::add, k, constant(1))},
                   .bodies = {body}});
}

void Statements::add_write(Block& block, Scope& scope) {
  std::vector<const Access*> writable;
  for (const Access& access : scope.arrays) {
    if (access.mode == Mode::read) continue;
    writable.insert(writable.end(), program_.arrays[access.array].is_buffer() ? 1 : 2, &access);
  }
  const Access& access = *dice_.pick(writable);
  const Array& array = program_.arrays[access.array];
  const bool contended = access.mode == Mode::accumulate;
  Statement s{.kind = contended ? Kind::atomic : Kind::store,
              .subject = access.array,
              .op = access.op,
              .operands = write(scope, contended && dice_.chance(30)).place(access)};
  s.operands.push_back(dice_.chance(15) ? constant(random_value(dice_, array.type), array.type)
                                        : write(scope).any(array.type));
  if (!contended && array.space != Space::invocation && bits(array.type) >= 32 &&
      dice_.chance(25)) {
    s.kind = Kind::atomic;
    s.op = dice_.pick({Op::add, Op::bit_and, Op::bit_or, Op::bit_xor, Op::min, Op::max,
                       Op::exchange, Op::compare_exchange});
    if (s.op == Op::compare_exchange) {
      // Equal to the element in some lanes.
      s.operands.push_back(binary(Op::add,
                                  {Op::load, array.type, s.subject, {s.operands[0], s.operands[1]}},
                                  convert(array.type, write(scope).below(2))));
    }
    if (!access.overhangs) s.target = result_variable(scope, array.type);
  }
  block.push_back(std::move(s));
}

/// Invocations draw numbers from a counter. Who gets which is open, but the set of them is not.
void Statements::add_ticket(Block& block, const Scope& scope) {
  const std::size_t ticket = new_variable(scope, Type::u32);
  const Expression number = read(program_, ticket);
  const std::uint32_t counters = program_.arrays[counter_array].length;
  const std::uint32_t tallies = program_.arrays[tally_array].length;
  const Block body = {
      {.kind = Kind::atomic,
       .target = ticket,
       .subject = counter_array,
       .operands = {write(scope, dice_.chance(50)).below(counters), constant(0), constant(1)}},
      {.kind = Kind::atomic,
       .subject = tally_array,
       .operands = {binary(Op::modulo, number, constant(tallies)), constant(0),
                    binary(Op::multiply, number, number)}}};
  block.push_back({.kind = Kind::unit, .bodies = {body}});
}

void Statements::add_subgroup(Block& block, Scope& scope) {
  using enum SubgroupOp;
  if (!scope.subgroups) return;
  const auto op = static_cast<SubgroupOp>(
      dice_.below(dice_.chance(25) ? 3 : static_cast<Value>(quad_swap) + 1));
  if (!limits_.clusters_and_quads && (op == clustered || op >= quad_broadcast)) return;
  const bool tests = op == elect || op == all || op == any || (op >= ballot && op < shuffle);
  const Type type = tests ? Type::boolean : random_type(dice_);
  Type result = type;
  if (op == all_equal) result = Type::boolean;
  if (op >= ballot && op < shuffle) result = op == ballot ? Type::u64 : Type::u32;

  const std::uint32_t size = program_.subgroup_size;
  Expression argument = constant(dice_.below(size));
  if (op == clustered) argument = constant(Value{1} << dice_.below(std::bit_width(size)));
  if (op == shuffle) argument = write(scope).any(Type::u32, 1);
  if (op == quad_broadcast) argument = constant(dice_.below(4));
  if (op == quad_swap) argument = constant(1 + dice_.below(3));

  Statement s{.kind = Kind::subgroup,
              .op = dice_.pick({Op::add, Op::add, Op::multiply, Op::bit_and, Op::bit_or,
                                Op::bit_xor, Op::min, Op::max}),
              .subgroup_op = op,
              .operands = {write(scope).any(type, 1), argument}};
  s.target = result_variable(scope, result);
  block.push_back(std::move(s));
  summary_.subgroups = true;
}

void Statements::add_call(Block& block, Scope& scope) {
  if (callees_.empty()) return;
  const std::size_t index = dice_.below(callees_.size());
  const Callee& callee = callees_[index];
  if ((callee.converged && !(scope.converged && scope.usual_owners)) ||
      (callee.subgroups && !scope.subgroups) || callee.passes * scope.passes > most_passes) {
    return;
  }
  const Function& function = program_.functions[index];
  Statement s{.kind = Kind::call, .subject = index};
  for (const std::size_t parameter : function.parameters) {
    const bool uniform = callee.converged && s.operands.empty();
    s.operands.push_back(write(scope, uniform).any(program_.variables[parameter].type, 1));
  }
  if (function.in_out) {
    // A local variable, so that the callee cannot reach it by a second name.
    const Type type = program_.variables[*function.in_out].type;
    s.in_out = new_variable(scope, type);
    block.push_back(assignment(*s.in_out, write(scope).any(type, 1)));
  }
  if (function.result) s.target = result_variable(scope, function.result->type);
  if (s.in_out) scope.names.push_back({*s.in_out});
  block.push_back(std::move(s));
  summary_.size += callee.size / 2;
  summary_.subgroups = summary_.subgroups || callee.subgroups;
  summary_.passes = std::max(summary_.passes, callee.passes * scope.passes);
}

}  // namespace heddle::random
