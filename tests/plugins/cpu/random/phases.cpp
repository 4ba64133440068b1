// Outside a phase, each invocation uses only its own elements of a shared array. A phase is a run
// of statements between two barriers, in which one array is used in some other way.
#include <bit>

#include "statements.hpp"

namespace heddle::random {

Access Statements::divide(std::size_t array) {
  const std::uint32_t size = program_.group_size();
  const std::uint32_t count = program_.arrays[array].length / size;
  Expression owner = built_in(BuiltIn::local_index);
  switch (dice_.below(6)) {
    case 0: owner = binary(Op::subtract, constant(size - 1), owner); break;
    case 1:
      owner = binary(Op::modulo, binary(Op::add, owner, built_in(BuiltIn::push_0)), constant(size));
      break;
    case 2: {
      // Transposed, as a tile is.
      const auto [x, y, z] = program_.workgroup_size;
      const Expression row =
          binary(Op::add, binary(Op::multiply, built_in(BuiltIn::local_z), constant(y)),
                 built_in(BuiltIn::local_y));
      owner = binary(Op::add,
                     binary(Op::multiply, built_in(BuiltIn::local_x), constant(Value{y} * z)), row);
      break;
    }
    default: break;
  }
  const bool adjacent = count > 1 && dice_.chance(50);
  return {.array = array,
          .mode = Mode::own,
          .base = adjacent ? binary(Op::multiply, owner, constant(count)) : owner,
          .step = adjacent ? 1 : size,
          .count = count};
}

void Statements::add_phase(Block& block, Scope& scope) {
  std::vector<std::size_t> shared;
  for (std::size_t i = 0; i < scope.arrays.size(); ++i) {
    if (program_.arrays[scope.arrays[i].array].space == Space::shared) shared.push_back(i);
  }
  if (!scope.converged || shared.empty()) return;
  block.push_back({.kind = Kind::barrier});
  if (dice_.chance(15)) return;

  // A jump would skip the closing barrier.
  Scope inner = enter(scope, true);
  inner.usual_owners = false;
  inner.may_break = false;
  inner.may_continue = false;
  inner.may_return = scope.may_return && in_main(scope);
  const std::size_t slot = dice_.pick(shared);
  const std::size_t array = scope.arrays[slot].array;
  const Type type = program_.arrays[array].type;
  Access access{.array = array, .mode = Mode::read};
  const std::uint32_t roll = dice_.below(100);
  if (roll < 15) return add_reduction(block, scope, array);
  if (roll < 25) access.mode = Mode::whole;
  if (roll >= 25 && roll < 35) access = divide(array);
  if (roll >= 35 && roll < 55 && bits(type) >= 32) {
    access.mode = Mode::accumulate;
    access.op = dice_.pick({Op::add, Op::add, Op::bit_or, Op::bit_xor, Op::min, Op::max});
  }
  inner.arrays[slot] = access;

  // The first statement is sure to use the array, and the others may.
  const bool one_writer = access.mode == Mode::whole;
  if (one_writer) inner = enter(inner, false);
  std::vector<Expression> place = write(inner).place(access);
  Block body;
  if (access.mode == Mode::read) {
    add_hash(body, {Op::load, type, array, place});
  } else {
    place.push_back(write(inner).any(type));
    body.push_back({.kind = access.mode == Mode::accumulate ? Kind::atomic : Kind::store,
                    .subject = array,
                    .op = access.op,
                    .operands = place});
  }
  fill(body, inner, 1 + dice_.below(3));

  if (one_writer) {
    // The choice of writer must not read the array that the writer changes.
    Scope outside = scope;
    outside.arrays.erase(outside.arrays.begin() + static_cast<std::ptrdiff_t>(slot));
    const Expression writer =
        dice_.chance(50) ? constant(0) : write(outside, true).below(program_.group_size());
    block.push_back({.kind = Kind::branch,
                     .operands = {binary(Op::equal, built_in(BuiltIn::local_index), writer)},
                     .bodies = {body, {}}});
  } else {
    block.insert(block.end(), body.begin(), body.end());
    scope.names = inner.names;
  }
  block.push_back({.kind = Kind::barrier});
}

/// Folds the upper half of an array onto the lower, over and over, and then reads the first
/// element.
void Statements::add_reduction(Block& block, const Scope& scope, std::size_t array) {
  const Type type = program_.arrays[array].type;
  const std::size_t counter = new_variable(scope, Type::u32);
  const Expression half = read(program_, counter);
  const Expression self = built_in(BuiltIn::local_index);
  const auto at = [&](const Expression& index) {
    return Expression{Op::load, type, array, {index, constant(0)}};
  };
  const Statement fold{.kind = Kind::store,
                       .subject = array,
                       .operands = {self, constant(0),
                                    binary(dice_.pick({Op::add, Op::bit_xor, Op::max}), at(self),
                                           at(binary(Op::add, self, half)))}};
  const Block body = {
      {.kind = Kind::branch, .operands = {binary(Op::less, self, half)}, .bodies = {{fold}, {}}},
      {.kind = Kind::barrier}};
  block.push_back(assignment(counter, constant(std::bit_floor(program_.group_size()) / 2)));
  block.push_back({.kind = Kind::loop,
                   .target = counter,
                   .operands = {binary(Op::less, constant(0), half),
                                binary(Op::shift_right, half, constant(1))},
                   .bodies = {body}});
  add_hash(block, at(constant(0)));
  block.push_back({.kind = Kind::barrier});
}

}  // namespace heddle::random
