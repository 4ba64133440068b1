// The types and operations of the IR, and what each operation computes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace heddle::cpu::ir {

/// Every value is one of these for each invocation; a `vec4` is four values.
enum class Type : std::uint8_t { none, b1, i8, i16, i32, i64, f16, f32, f64 };

constexpr bool is_float(Type type) { return type >= Type::f16; }

constexpr unsigned bits(Type type) {
  switch (type) {
    case Type::none: return 0;
    case Type::b1: return 1;
    case Type::i8: return 8;
    case Type::i16:
    case Type::f16: return 16;
    case Type::i32:
    case Type::f32: return 32;
    default: return 64;
  }
}

/// The size in memory, where a boolean takes four bytes.
constexpr unsigned bytes(Type type) { return type == Type::b1 ? 4 : bits(type) / 8; }

constexpr std::uint64_t all_ones(Type type) {
  return bits(type) == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits(type)) - 1;
}

constexpr std::uint64_t sign_bit(Type type) { return all_ones(type) / 2 + 1; }

constexpr std::int64_t as_signed(std::uint64_t value, Type type) {
  return static_cast<std::int64_t>(((value & all_ones(type)) ^ sign_bit(type)) - sign_bit(type));
}

constexpr Type integer_type(unsigned width) {
  return width == 8 ? Type::i8 : width == 16 ? Type::i16 : width == 32 ? Type::i32 : Type::i64;
}

constexpr Type float_type(unsigned width) {
  return width == 16 ? Type::f16 : width == 32 ? Type::f32 : Type::f64;
}

enum class Kind : std::uint8_t {
  pure,        ///< A function of its operands that never traps, so it may run anywhere.
  observing,   ///< Depends on memory or on which lanes are active, and may be dropped if unused.
  effect,      ///< Changes memory or orders accesses.
  control,     ///< Holds statements, and execution may go on after it.
  terminator,  ///< Nothing follows it in its body.
};

// clang-format off
// X(name, kind, rough cost in instructions). Operands are in brackets, other fields after them.
#define HEDDLE_IR_OPS(X)                                                                          \
  X(constant, pure, 0)    /* `immediate` holds the bits. It stands in no body. */                 \
  X(result, pure, 0)      /* One of `target`'s results. It stands in no body. */                  \
  X(group_id, pure, 0)    /* `immediate` is the axis. */                                          \
  X(group_count, pure, 0) /* `immediate` is the axis. */                                          \
  X(local_index, pure, 0) /* Becomes vector_base + lane once the width has been chosen. */        \
  X(local_row, pure, 0)   /* The local y and z as one number. It stays only in a span. */         \
  X(global_x, pure, 0)    /* Goes once invocations have been placed. */                           \
  X(vector_base, pure, 0)                                                                         \
  X(lane, pure, 0)                                                                                \
  X(object_size, pure, 0) /* The bytes bound to `object`, in 64 bits. */                          \
  /* Integers wrap. A shift takes its amount modulo the width. A divisor of 0, or of -1 under */  \
  /* the lowest signed value, acts as 1. */                                                       \
  X(add, pure, 1) X(sub, pure, 1) X(mul, pure, 1)                                                 \
  X(udiv, pure, 12) X(sdiv, pure, 12) X(urem, pure, 12) X(srem, pure, 12)                         \
  X(shl, pure, 1) X(lshr, pure, 1) X(ashr, pure, 1)                                               \
  X(bit_and, pure, 1) X(bit_or, pure, 1) X(bit_xor, pure, 1)                                      \
  X(umin, pure, 1) X(umax, pure, 1) X(smin, pure, 1) X(smax, pure, 1)                             \
  X(popcount, pure, 8) X(leading_zeros, pure, 12) X(trailing_zeros, pure, 12)                     \
  X(bit_reverse, pure, 8)                                                                         \
  X(eq, pure, 1) X(ne, pure, 1) X(ult, pure, 1) X(ule, pure, 1) X(slt, pure, 1) X(sle, pure, 1)   \
  X(select, pure, 1) X(zext, pure, 1) X(sext, pure, 1) X(trunc, pure, 1) X(bitcast, pure, 0)      \
  /* fmin and fmax prefer a number to NaN. Of the comparisons, only fne is true of NaN. */        \
  X(fadd, pure, 1) X(fsub, pure, 1) X(fmul, pure, 1) X(fdiv, pure, 8) X(fma, pure, 1)             \
  X(fneg, pure, 1) X(fabs, pure, 1) X(fmin, pure, 2) X(fmax, pure, 2) X(sqrt, pure, 10)           \
  X(inverse_sqrt, pure, 6)                                                                        \
  X(floor, pure, 1) X(ceil, pure, 1) X(ftrunc, pure, 1) X(round_even, pure, 1)                    \
  X(feq, pure, 1) X(fne, pure, 1) X(flt, pure, 1) X(fle, pure, 1)                                 \
  X(fconvert, pure, 1) X(s_to_f, pure, 1) X(u_to_f, pure, 3) X(f_to_s, pure, 1)                   \
  X(f_to_u, pure, 3)                                                                              \
  X(maths, pure, 40) /* `immediate` is a MathsFunction. */                                        \
  /* Across the active lanes of a vector. `combine` is the operation. */                          \
  X(ballot, observing, 2)          /* [condition], as 64 bits. */                                 \
  X(shuffle, observing, 8)         /* [value, lane] */                                            \
  X(reduce, observing, 10)         /* [value]; `immediate` is the cluster size. */                \
  X(inclusive_scan, observing, 12) /* [value] */                                                  \
  X(exclusive_scan, observing, 12) /* [value] */                                                  \
  /* [condition]: whether it holds for any invocation. All of them must reach it. */              \
  X(group_any, observing, 2)                                                                      \
  X(clock, observing, 20) /* The processor's cycle counter, as 64 bits. */                        \
  /* [value], which was loaded from range `immediate` of the probes in `layout`. */               \
  X(mark, observing, 0)                                                                           \
  /* At byte `immediate` + the sum of each unsigned index times its entry in `layout`. */         \
  X(load, observing, 4) /* [indices] */                                                           \
  X(store, effect, 4)   /* [indices, value] */                                                    \
  /* [indices, value, comparator]. Beside the arithmetic ones, `combine` may be load, store (an */\
  /* exchange) or eq (an exchange if the old value equals the comparator). */                     \
  X(atomic, effect, 40)                                                                           \
  /* What those three become. Offsets are scalar bytes. What is not `valid` reads 0. */           \
  X(read, observing, 2) /* [offset, valid] */                                                     \
  X(write, effect, 2)   /* [offset, valid, value] */                                              \
  /* The lanes form equal runs, each with its own offset, and lie `immediate` bytes apart. */     \
  /* There is one result or value for each member offset in `layout`. */                          \
  X(read_runs, observing, 2) /* [offsets] */                                                      \
  X(write_runs, effect, 2)   /* [offsets, values] */                                              \
  /* At offset + index * `immediate`. */                                                          \
  X(gather, observing, 16)      /* [offset, valid, index] */                                      \
  /* A gather of the 32-bit members in `layout`, 16 bytes at a time. All active lanes are valid. */\
  X(gather_elements, observing, 32) /* [offset, index] */                                         \
  X(scatter, effect, 24)        /* [offset, valid, index, value] */                               \
  X(prefetch, effect, 1)        /* [offset] of `immediate` bytes, which need not exist. */        \
  X(atomic_once, effect, 20)    /* [offset, valid, index, value, comparator], all scalar. */      \
  X(atomic_by_lane, effect, 40) /* The same, once for each active lane. */                        \
  X(save, effect, 1)            /* [value] to this vector's copy of saved value `immediate`. */   \
  X(restore, observing, 1)                                                                        \
  X(probe, effect, 30)  /* [64-bit values] of the function's probe `immediate`. */                \
  X(fence, effect, 0)   /* Orders buffer accesses for other workgroups. */                        \
  X(barrier, effect, 0)                                                                           \
  X(block, control, 0)     /* Left only by an exit, which gives its `results`. */                 \
  X(when, control, 2)      /* [condition]. Its body ends in a terminator. */                      \
  /* Runs its body for each vector of the workgroup in turn. With an operand, it may skip the */  \
  /* vectors after the first that start at or past that index. */                                 \
  X(region, control, 0)                                                                           \
  X(loop, terminator, 2)   /* [first values] of its `results`. `immediate` bounds its passes. */  \
  X(repeat, terminator, 0) /* [next values]. Stands only at the end of a loop's own body. */      \
  X(exit, terminator, 0)   /* [results] of the enclosing block `target`. */
// clang-format on

enum class Op : std::uint8_t {
#define HEDDLE_IR_ENUMERATOR(name, kind, cost) name,
  HEDDLE_IR_OPS(HEDDLE_IR_ENUMERATOR)
#undef HEDDLE_IR_ENUMERATOR
};

enum class MathsFunction : std::uint8_t {
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  exp,
  exp2,
  log,
  log2,
  atan2,
  pow
};

struct OpInfo {
  std::string_view name;
  Kind kind;
  unsigned cost;
};

const OpInfo& info(Op op);
std::string_view name(Type type);
std::string_view name(MathsFunction function);

/// What `gather_elements` loads at once.
inline constexpr std::uint64_t gathered_piece = 16;

constexpr bool is_gather(Op op) { return op == Op::gather || op == Op::gather_elements; }

constexpr bool is_comparison(Op op) {
  return (op >= Op::eq && op <= Op::sle) || (op >= Op::feq && op <= Op::fle);
}

/// The result of an operation on integers or booleans of `operand_type`; nothing for any other.
std::optional<std::uint64_t> evaluate(Op op, Type type, Type operand_type,
                                      std::span<const std::uint64_t> operands);

/// The bits of the nearest value of a float type.
std::uint64_t float_bits(double value, Type type);

/// The bits of the value that `combine` leaves any other unchanged by.
std::uint64_t identity(Op combine, Type type);

}  // namespace heddle::cpu::ir
