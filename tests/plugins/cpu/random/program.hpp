// A random kernel, as a tree that can be printed as GLSL and evaluated without any compiler.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace heddle::random {

enum class Type : std::uint8_t { u8, i8, u16, i16, u32, i32, u64, i64, boolean };

constexpr unsigned bits(Type type) {
  return type == Type::boolean ? 1 : 8U << (static_cast<unsigned>(type) / 2);
}

constexpr bool is_signed(Type type) { return static_cast<unsigned>(type) % 2 == 1; }

/// Extended to 64 bits as its type's signedness says.
using Value = std::uint64_t;

constexpr Value wrap(Type type, Value value) {
  const unsigned spare = 64 - bits(type);
  return is_signed(type) ? static_cast<Value>(static_cast<std::int64_t>(value << spare) >> spare)
                         : value << spare >> spare;
}

// clang-format off
enum class Op : std::uint8_t {
  constant, variable, built_in,
  length,  ///< Of a buffer.
  load,    ///< Its operands are an index and a component.
  convert, negate, complement, abs, bit_count, find_lsb, find_msb, reverse,
  add, subtract, multiply, bit_and, bit_or, bit_xor, min, max,
  divide, modulo,           ///< Give the dividend if the divisor is 0 or has every bit set.
  shift_left, shift_right,  ///< By the count modulo the width.
  less, less_equal, equal, not_equal, logical_and, logical_or, logical_not,
  clamp, select,
  float_product,  ///< a * b + c on the low 10 bits of each, which floats hold exactly.
  exchange, compare_exchange  ///< For atomics only.
};

/// All are `uint`. Those from `group_x` on are the same across a workgroup.
enum class BuiltIn : std::uint8_t {
  local_index, local_x, local_y, local_z, global_x, global_y, global_z, lane, subgroup,
  group_x, group_y, group_z, groups_x, groups_y, groups_z, subgroup_size, subgroup_count,
  push_0, push_1, push_2, push_3
};

enum class SubgroupOp : std::uint8_t {
  reduce, inclusive, exclusive, clustered,
  elect, all, any, all_equal, broadcast_first,
  ballot, ballot_count, ballot_inclusive, ballot_exclusive,
  /// These give 0 where the lane that they read is not active.
  shuffle, shuffle_xor, shuffle_up, shuffle_down, broadcast, quad_broadcast, quad_swap
};
// clang-format on

/// Has no side effect.
struct Expression {
  Op op = Op::constant;
  Type type = Type::u32;
  /// The constant, or which variable, built-in or array.
  Value value = 0;
  std::vector<Expression> operands;
};

inline Expression constant(Value value, Type type = Type::u32) {
  return {Op::constant, type, wrap(type, value)};
}

inline Expression built_in(BuiltIn which) {
  return {Op::built_in, Type::u32, static_cast<Value>(which)};
}

inline Expression convert(Type type, Expression operand) {
  return operand.type == type ? operand : Expression{Op::convert, type, 0, {std::move(operand)}};
}

inline Expression binary(Op op, Expression left, Expression right) {
  const Type type = op >= Op::less && op <= Op::logical_or ? Type::boolean : left.type;
  return {op, type, 0, {std::move(left), std::move(right)}};
}

enum class Kind : std::uint8_t {
  assign,    ///< target = operands[0]
  store,     ///< Array `subject`, at an index and a component, gets operands[2].
  atomic,    ///< `op` on array `subject`: index, component, value and any comparand.
  subgroup,  ///< Of operands[0]. operands[1] is the lane, distance or cluster size.
  call,      ///< Function `subject`.
  branch,    ///< On operands[0], to one of two bodies.
  choice,    ///< A switch on operands[0]. Each body falls through to the next.
  /// While operands[0], with `target = operands[1]` after each pass if there is a target.
  loop,
  do_loop,
  /// A body whose result is only determined as a whole, so shrinking must not take it apart.
  unit,
  break_out,
  continue_loop,
  return_from,
  barrier
};

struct Statement;
using Block = std::vector<Statement>;

/// Stands for `default` among a switch's labels.
inline constexpr int default_label = -1;

struct Statement {
  Kind kind = Kind::barrier;
  std::optional<std::size_t> target;  ///< The variable that gets the result.
  std::size_t subject = 0;
  Op op = Op::add;
  SubgroupOp subgroup_op = SubgroupOp::reduce;
  std::vector<Expression> operands;
  std::vector<Block> bodies;
  std::vector<std::vector<int>> labels;  ///< For each body of a switch.
  /// The variable that a call passes to the `inout` parameter.
  std::optional<std::size_t> in_out;
};

struct Variable {
  Type type;
  /// The function that declares it. Without one, it is global and private.
  std::optional<std::size_t> function;
};

enum class Space : std::uint8_t { input, output, shared, invocation };

/// Reading a buffer out of bounds gives 0, and writing does nothing. Other arrays are kept inside.
struct Array {
  Space space;
  Type type;
  std::uint32_t length;
  std::uint32_t width = 1;              ///< Its elements are vectors of this many components.
  std::optional<std::size_t> function;  ///< As for a variable.
  std::vector<Value> contents;          ///< A buffer's, at the start. Its binding is its index.

  [[nodiscard]] bool is_buffer() const { return space <= Space::output; }
};

struct Function {
  std::vector<std::size_t> parameters;
  std::optional<std::size_t> in_out;
  Block body;
  std::optional<Expression> result;  ///< Returned after the body.
};

struct Program {
  std::array<std::uint32_t, 3> workgroup_size{};
  std::array<std::uint32_t, 3> groups{};
  std::uint32_t subgroup_size = 0;
  std::array<std::uint32_t, 4> push_constants{};
  std::vector<Variable> variables;
  std::vector<Array> arrays;
  /// Each calls only earlier ones. The last is `main`.
  std::vector<Function> functions;

  [[nodiscard]] std::uint32_t group_size() const {
    return workgroup_size[0] * workgroup_size[1] * workgroup_size[2];
  }
  [[nodiscard]] std::uint32_t group_count() const { return groups[0] * groups[1] * groups[2]; }
};

/// The contents of each array that is a buffer, by the array's index.
using Buffers = std::vector<std::vector<Value>>;

}  // namespace heddle::random
