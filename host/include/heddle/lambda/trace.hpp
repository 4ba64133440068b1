// How the inline half of lambda kernels talks to the library. None of it is for applications, but
// compiled programs depend on it: enumerations here only grow at the end, and structs are frozen.
#pragma once

#include <array>
#include <initializer_list>

#include <heddle/scalar.hpp>

namespace heddle::detail {

struct TracedType;

struct TracedMember {
  const char* name;
  std::size_t offset;
  const TracedType* type;
};

/// A C++ type, as far as a kernel needs to know it. It is a constant with static storage.
struct TracedType {
  enum class Kind : std::uint32_t { number, array, structure, vector };

  Kind kind = Kind::number;
  ScalarType scalar = ScalarType::none;
  std::size_t size = 0;
  /// Of elements or members.
  std::size_t count = 0;
  const TracedType* element = nullptr;
  const TracedMember* members = nullptr;
  const char* name = nullptr;
};

/// Has `type` for each type that a kernel can hold.
template <class T>
struct Describe {};

template <Number T>
struct Describe<T> {
  static constexpr TracedType type{.scalar = scalar_type_of<T>, .size = sizeof(T)};
};

template <class T, std::size_t N>
  requires(N > 0) && requires { Describe<T>::type; }
struct Describe<std::array<T, N>> {
  using Item = T;
  static constexpr TracedType type{.kind = TracedType::Kind::array,
                                   .size = N * sizeof(T),
                                   .count = N,
                                   .element = &Describe<T>::type};
};

template <class T, std::size_t N>
struct Describe<T[N]> : Describe<std::array<T, N>> {};

// clang-format off
enum class TraceOp : std::uint32_t {
  // Each of these makes a new variable.
  constant,  ///< The literal is its bits.
  zeros, copy, construct,
  negate, complement, logical_not, logical_or,
  add, subtract, multiply, divide, remainder, bit_and, bit_or, bit_xor, shift_left, shift_right,
  less, less_equal, equal, not_equal, select, bit_cast, length,
  abs, min, max, floor, ceil, trunc, round, fmod, copysign, fma, sqrt, rsqrt, isnan, isinf,
  exp, exp2, log, log2, log10, pow, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh,
  popcount, countl_zero, countr_zero,
  // So do these, and change their first operand.
  atomic_add, atomic_min, atomic_max, atomic_and, atomic_or, atomic_xor, atomic_exchange,
  atomic_compare_exchange,
  // What a kernel is given.
  invocation, argument, buffer,
  // Parts of other things. A member's literal is its offset.
  member, element,
  // Statements. A loop may have a counter and its step.
  assign, begin_if, begin_else, begin_loop, end_block, break_loop, continue_loop, leave, nothing,
  // A call that prints: its format, eight bytes in each literal, then its values, then its end.
  print_format, print_value, print
};
// clang-format on

/// One step of the trace that this thread is making.
struct TraceId {
  std::uint32_t index = 0;
  std::uint32_t trace = 0;
};

/// All of these throw `invalid_argument` if no kernel is being traced, or the step is a mistake.
HEDDLE_API TraceId trace(TraceOp op, const TracedType* type = nullptr,
                         std::initializer_list<TraceId> operands = {}, std::uint64_t literal = 0);

/// A variable that starts with the value of a C++ object.
HEDDLE_API TraceId trace_object(const TracedType& type, const void* object);

/// While this is on, no statement may leave the blocks that were open when it was turned on.
HEDDLE_API void seal_blocks(bool sealed);

/// Memory that lasts as long as the trace.
HEDDLE_API void* trace_memory(std::size_t size);

/// Takes back `count` ends of blocks from `first` on, which are the last statements so far but for
/// those of a condition.
HEDDLE_API void reopen_blocks(TraceId first, std::uint32_t count);

}  // namespace heddle::detail
