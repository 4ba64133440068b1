// What the generator may write at one place, so that the program keeps a single right result.
#pragma once

#include "program.hpp"

namespace heddle::random {

/// The global variables of every program.
inline constexpr std::size_t id_variable = 0;    ///< Numbers the launch's invocations from 0.
inline constexpr std::size_t hash_variable = 1;  ///< Gathers values, and is stored at the end.
/// The buffer that takes each invocation's hash.
inline constexpr std::size_t hash_array = 0;
/// The buffers of counters that numbers are drawn from, and of the numbers drawn.
inline constexpr std::size_t counter_array = 1;
inline constexpr std::size_t tally_array = 2;

struct Name {
  std::size_t variable;
  /// Always the same across the workgroup. Other variables often are too, by chance.
  bool uniform = false;
  bool writable = true;
};

enum class Mode : std::uint8_t {
  read,        ///< Any element, and nobody writes.
  own,         ///< Each invocation reads and writes its own elements.
  whole,       ///< Any element, as nobody else touches the array.
  accumulate,  ///< Any element, by one commuting atomic operation.
};

/// How an array may be used.
struct Access {
  std::size_t array;
  Mode mode;
  Op op = Op::add;
  /// In `Mode::own`, the elements are `base + k * step` for k below `count`.
  Expression base;
  std::uint32_t step = 1;
  std::uint32_t count = 1;
  /// Whether those may lie outside the buffer.
  bool overhangs = false;
};

struct Scope {
  std::size_t function = 0;
  std::vector<Name> names;
  std::vector<Access> arrays;
  /// Whether every invocation that has not ended is here, so that a barrier is legal.
  bool converged = false;
  /// Whether every `Mode::own` access of a shared array is the one that functions assume.
  bool usual_owners = true;
  /// False in some whole programs, and under a divergent switch, where Vulkan leaves open which
  /// lanes run together.
  bool subgroups = true;
  /// False in a program that must not tell where its workgroups begin and end along x.
  bool sees_group = true;
  bool may_break = false;
  bool may_continue = false;
  bool may_return = false;
  unsigned depth = 0;
  /// The most times that a statement here runs in one call of its function.
  unsigned passes = 1;
};

inline Expression read(const Program& program, std::size_t variable) {
  return {Op::variable, program.variables[variable].type, variable};
}

}  // namespace heddle::random
