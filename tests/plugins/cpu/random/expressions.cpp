// No operation has only constants for operands: glslang would fold it, and leave nothing to test.
#include "expressions.hpp"

#include <algorithm>
#include <bit>

namespace heddle::random {

Type random_type(Dice& dice) {
  if (dice.chance(65)) return dice.pick({Type::u32, Type::u32, Type::i32});
  return dice.pick({Type::u8, Type::i8, Type::u16, Type::i16, Type::u64, Type::i64});
}

Value random_value(Dice& dice, Type type) {
  switch (dice.below(5)) {
    case 0: return wrap(type, dice.bits());
    case 1: {
      const Value power = Value{1} << dice.pick({bits(type) - 1, dice.below(bits(type))});
      return wrap(type, power + dice.below(3) - 1);
    }
    case 2: return wrap(type, Value{0} - dice.below(5));
    default: return wrap(type, dice.below(12));
  }
}

Expression Expressions::known(BuiltIn which) const {
  using enum BuiltIn;
  if (scope_.sees_group) return built_in(which);
  if (which == group_x) return built_in(group_y);
  const bool is_local =
      which == local_index || which == local_x || which == lane || which == subgroup;
  return built_in(is_local ? global_x : which);
}

Expression Expressions::any(Type type, unsigned depth) {
  // Uniform parts inside varying code are where a vectoriser has the most to get wrong.
  if (!uniform_ && dice_.chance(12)) {
    return Expressions(dice_, program_, scope_, true).any(type, depth);
  }
  if (type == Type::boolean) return condition(depth);
  if (depth == 0) return leaf(type);
  switch (dice_.below(12)) {
    case 0:
    case 1: return leaf(type);
    case 2:
    case 3:
    case 4: return convert(type, load(depth - 1));
    case 5: return convert(type, any(dice_.chance(20) ? Type::boolean : random_type(dice_), depth));
    case 6:
      return {Op::select,
              type,
              0,
              {condition(depth - 1), operand(type, depth - 1), operand(type, depth - 1)}};
    default: return arithmetic(type, depth - 1);
  }
}

Expression Expressions::operand(Type type, unsigned depth) {
  return dice_.chance(35) ? constant(random_value(dice_, type), type) : any(type, depth);
}

Expression Expressions::arithmetic(Type type, unsigned depth) {
  Expression left = any(type, depth);
  if (dice_.chance(15)) {
    Op op = dice_.pick({Op::negate, Op::complement, is_signed(type) ? Op::abs : Op::negate});
    if (bits(type) == 32 && dice_.chance(50)) {
      op = dice_.pick({Op::bit_count, Op::find_lsb, Op::find_msb, Op::reverse});
    }
    return {op, type, 0, {left}};
  }
  if (type == Type::u32 && dice_.chance(4)) {
    return {Op::float_product, type, 0, {left, any(type, depth), any(type, 0)}};
  }
  const Op op =
      dice_.pick({Op::add, Op::add, Op::subtract, Op::multiply, Op::multiply, Op::bit_and,
                  Op::bit_or, Op::bit_xor, Op::min, Op::max, Op::divide,
                  is_signed(type) ? Op::add : Op::modulo, Op::shift_left, Op::shift_right});
  const bool shifts = op == Op::shift_left || op == Op::shift_right;
  return binary(op, std::move(left), operand(shifts ? Type::u32 : type, depth));
}

Expression Expressions::condition(unsigned depth) {
  const Op comparison = dice_.pick({Op::less, Op::less, Op::less_equal, Op::equal, Op::not_equal});
  switch (dice_.below(depth == 0 ? 5 : 8)) {
    case 0: {
      // An edge test, as in `if (i < n)`, which whole vectors pass or fail.
      const Type type = dice_.pick({Type::u32, Type::u32, Type::i32});
      std::array sides = {convert(type, position()), convert(type, small())};
      if (dice_.chance(50)) sides[1] = constant(dice_.below(program_.group_size() + 2), type);
      const std::size_t first = dice_.below(2);
      return binary(comparison, sides.at(first), sides.at(1 - first));
    }
    case 1:
    case 2: {
      Expression left = below(2 + dice_.below(4), depth);
      return binary(comparison, std::move(left), constant(1));
    }
    case 3:
      for (const Name& name : scope_.names) {
        const Expression e = read(program_, name.variable);
        if (e.type == Type::boolean && (name.uniform || !uniform_) && dice_.chance(60)) return e;
      }
      [[fallthrough]];
    case 4: {
      const Type type = random_type(dice_);
      Expression left = any(type, depth == 0 ? 0 : depth - 1);
      return binary(comparison, std::move(left), operand(type, 0));
    }
    case 5: return {Op::logical_not, Type::boolean, 0, {condition(depth - 1)}};
    default:
      return {dice_.pick({Op::logical_and, Op::logical_or}),
              Type::boolean,
              0,
              {condition(depth - 1), condition(depth - 1)}};
  }
}

Expression Expressions::leaf(Type type) {
  std::vector<std::size_t> variables;
  for (const Name& name : scope_.names) {
    if (name.uniform || !uniform_) variables.push_back(name.variable);
  }
  if (!variables.empty() && dice_.chance(70)) {
    // The later of two draws, so that new values get used.
    const std::size_t k = std::max({dice_.below(variables.size()), dice_.below(variables.size())});
    return convert(type, read(program_, variables[k]));
  }
  // The other built-ins are often 0 or 1 throughout, which would leave much code unreached.
  if (dice_.chance(50)) {
    return convert(type, uniform_ ? known(dice_.pick({BuiltIn::group_x, BuiltIn::push_3}))
                                  : known(BuiltIn::local_index));
  }
  const auto first = static_cast<Value>(uniform_ ? BuiltIn::group_x : BuiltIn::local_index);
  const Value count = static_cast<Value>(BuiltIn::push_3) + 1 - first;
  return convert(type, known(static_cast<BuiltIn>(first + dice_.below(count))));
}

Expression Expressions::load(unsigned depth) {
  std::vector<const Access*> readable;
  for (const Access& access : scope_.arrays) {
    if (access.mode == Mode::read || (!uniform_ && access.mode != Mode::accumulate)) {
      // Buffers are always there, and would crowd the others out.
      readable.insert(readable.end(), program_.arrays[access.array].is_buffer() ? 1 : 3, &access);
    }
  }
  const Access& access = *dice_.pick(readable);
  const Array& array = program_.arrays[access.array];
  if (array.is_buffer() && dice_.chance(4)) return {Op::length, Type::u32, access.array};
  return {Op::load, array.type, access.array, place(access, depth)};
}

Expression Expressions::below(std::uint32_t count, unsigned depth) {
  Expression value = any(Type::u32, depth);
  return std::has_single_bit(count) && dice_.chance(70)
             ? binary(Op::bit_and, std::move(value), constant(count - 1))
             : binary(Op::modulo, std::move(value), constant(count));
}

/// Rises by a fixed step across lanes, at least within a row.
Expression Expressions::position() {
  if (uniform_) return known(dice_.pick({BuiltIn::group_x, BuiltIn::group_y, BuiltIn::push_0}));
  switch (dice_.below(6)) {
    case 0:
    case 1: return read(program_, id_variable);
    case 2: return known(BuiltIn::local_index);
    case 3:
      return known(dice_.pick({BuiltIn::local_x, BuiltIn::local_y, BuiltIn::global_x,
                               BuiltIn::global_y, BuiltIn::global_z, BuiltIn::lane}));
    case 4: return known(BuiltIn::global_x);
    default: {
      const auto [row, column] = dice_.pick({std::pair{BuiltIn::global_y, BuiltIn::global_x},
                                             {BuiltIn::global_y, BuiltIn::global_x},
                                             {BuiltIn::local_x, BuiltIn::local_y}});
      return binary(Op::add, binary(Op::multiply, known(row), small()), known(column));
    }
  }
}

/// Uniform, and most often below the number of invocations.
Expression Expressions::small() {
  if (dice_.chance(45)) return constant(dice_.pick({1, 1, 2, 3, 4, 5, 8, 16, 17, 33}));
  if (dice_.chance(70)) return known(dice_.pick({BuiltIn::push_0, BuiltIn::push_1}));
  return Expressions(dice_, program_, scope_, true).leaf(Type::u32);
}

/// An index as shaders compute them, which may run off either end of `length` elements.
Expression Expressions::pattern(std::uint32_t length, unsigned depth) {
  Expression index = position();
  const auto then = [&](Op op, Expression right) {
    index = binary(op, std::move(index), std::move(right));
  };
  for (unsigned steps = dice_.below(4); steps > 0; --steps) {
    switch (dice_.below(13)) {
      case 0:
      case 1: then(Op::multiply, small()); break;
      case 2: then(Op::add, small()); break;
      case 3: then(Op::subtract, small()); break;
      case 4: then(Op::add, any(Type::u32, 0)); break;
      case 5: index = binary(Op::subtract, constant(length - 1), index); break;
      case 6: then(Op::modulo, dice_.chance(50) ? constant(length) : small()); break;
      case 7: then(Op::min, constant(length - 1)); break;
      case 8:
        index =
            convert(Type::u32,
                    {Op::clamp,
                     Type::i32,
                     0,
                     {binary(Op::subtract, convert(Type::i32, index), convert(Type::i32, small())),
                      constant(0, Type::i32), constant(length - 1, Type::i32)}});
        break;
      case 9: {
        const Op op = dice_.pick(
            {Op::shift_left, Op::shift_right, Op::divide, Op::bit_xor, Op::bit_or, Op::bit_and});
        then(op, constant(dice_.pick({1, 1, 2, 3, 7, 15})));
        break;
      }
      case 10: {
        // Some lanes of a vector wrap around, in a narrow type or in 32 bits.
        const Type narrow = dice_.pick({Type::u8, Type::i8, Type::u16, Type::i32});
        then(Op::add, constant((Value{1} << (bits(narrow) - dice_.below(2))) - dice_.below(20)));
        index = convert(Type::u32, convert(narrow, index));
        break;
      }
      case 11: then(Op::add, known(BuiltIn::push_2)); break;
      default: then(Op::add, below(4, depth));
    }
  }
  return index;
}

std::vector<Expression> Expressions::place(const Access& access, unsigned depth) {
  const Array& array = program_.arrays[access.array];
  const auto choose = [&](std::uint32_t count) {
    return count == 1 || dice_.chance(50) ? constant(dice_.below(count)) : below(count, depth);
  };
  Expression index;
  if (access.mode == Mode::own) {
    const Expression k = choose(access.count);
    index = k.op == Op::constant ? constant(k.value * access.step)
                                 : binary(Op::multiply, k, constant(access.step));
    index = access.count == 1 ? access.base : binary(Op::add, access.base, index);
  } else if (array.space == Space::invocation || dice_.chance(20)) {
    index = choose(array.length);
  } else {
    index = dice_.chance(10) ? any(Type::u32, depth) : pattern(array.length, depth);
    if (!array.is_buffer()) {
      index = dice_.chance(50) ? binary(Op::modulo, index, constant(array.length))
                               : binary(Op::min, index, constant(array.length - 1));
    }
  }
  if (dice_.chance(25)) index = convert(Type::i32, index);
  return {index, choose(array.width)};
}

}  // namespace heddle::random
