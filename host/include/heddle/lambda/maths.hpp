// Functions of <cmath>, <algorithm> and <bit> on a kernel's numbers, and atomic operations. Call
// them unqualified, so that a helper function with `using std::sqrt;` serves plain C++ too.
#pragma once

#include <heddle/lambda/operators.hpp>

namespace heddle {
namespace detail {

/// As in <cmath>, an integer counts as a `double`.
template <class... T>
using Real = Common<std::conditional_t<Integer<T>, double, T>...>;

template <class T>
concept AtomicInteger = std::integral<T> && sizeof(T) >= sizeof(int);

template <class T, class... From>
Var<T> apply_atomic(TraceOp op, Var<T>& element, const From&... operands) {
  return Var<T>(Adopt{trace(op, type_of<T>, {trace_id(element), step_as<T>(operands)...})});
}

}  // namespace detail

#define HEDDLE_DETAIL_FUNCTION(name, Result)                                 \
  template <Number T>                                                        \
  [[nodiscard]] auto name(const Var<T>& x) {                                 \
    return detail::apply<Result, detail::Real<T>>(detail::TraceOp::name, x); \
  }

HEDDLE_DETAIL_FUNCTION(floor, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(ceil, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(trunc, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(round, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(sqrt, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(rsqrt, detail::Real<T>)  // 1 / sqrt(x)
HEDDLE_DETAIL_FUNCTION(exp, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(exp2, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(log, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(log2, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(log10, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(sin, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(cos, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(tan, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(asin, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(acos, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(atan, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(sinh, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(cosh, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(tanh, detail::Real<T>)
HEDDLE_DETAIL_FUNCTION(isnan, bool)
HEDDLE_DETAIL_FUNCTION(isinf, bool)
#undef HEDDLE_DETAIL_FUNCTION

#define HEDDLE_DETAIL_FUNCTION(name, Type)                                 \
  template <class A, class B>                                              \
    requires detail::Operands<A, B>                                        \
  [[nodiscard]] auto name(const A& a, const B& b) {                        \
    return detail::apply<detail::Type<A, B>>(detail::TraceOp::name, a, b); \
  }

HEDDLE_DETAIL_FUNCTION(pow, Real)
HEDDLE_DETAIL_FUNCTION(atan2, Real)
HEDDLE_DETAIL_FUNCTION(fmod, Real)
HEDDLE_DETAIL_FUNCTION(copysign, Real)
HEDDLE_DETAIL_FUNCTION(min, Common)
HEDDLE_DETAIL_FUNCTION(max, Common)
#undef HEDDLE_DETAIL_FUNCTION

// These two, and the second `clamp`, are more special than `std`'s, and so are chosen over them.
template <Number T>
[[nodiscard]] Var<T> min(const Var<T>& a, const Var<T>& b) {
  return detail::apply<detail::Common<T>>(detail::TraceOp::min, a, b);
}
template <Number T>
[[nodiscard]] Var<T> max(const Var<T>& a, const Var<T>& b) {
  return detail::apply<detail::Common<T>>(detail::TraceOp::max, a, b);
}

template <class X, class Low, class High>
  requires detail::Operands<X, Low, High>
[[nodiscard]] auto clamp(const X& x, const Low& low, const High& high) {
  using T = detail::Common<X, Low, High>;
  return detail::apply<T>(detail::TraceOp::min, detail::apply<T>(detail::TraceOp::max, x, low),
                          high);
}
template <Number T>
[[nodiscard]] Var<T> clamp(const Var<T>& x, const Var<T>& low, const Var<T>& high) {
  return min(max(x, low), high);
}

template <Number T>
[[nodiscard]] auto abs(const Var<T>& x) {
  if constexpr (std::is_unsigned_v<detail::Common<T>>) {
    return +x;
  } else {
    return detail::apply<detail::Common<T>>(detail::TraceOp::abs, x);
  }
}

template <Number T>
[[nodiscard]] auto fabs(const Var<T>& x) {
  return detail::apply<detail::Real<T>>(detail::TraceOp::abs, x);
}

/// A device need not fuse the two.
template <class A, class B, class C>
  requires detail::Operands<A, B, C>
[[nodiscard]] auto fma(const A& a, const B& b, const C& c) {
  return detail::apply<detail::Real<A, B, C>>(detail::TraceOp::fma, a, b, c);
}

template <class A, class B, class C>
  requires detail::Operands<A, B, C>
[[nodiscard]] auto lerp(const A& a, const B& b, const C& t) {
  const Var<detail::Real<A, B, C>> weight = t;
  return a * (1 - weight) + b * weight;
}

/// Between an integer and a floating-point number, of 32 or of 64 bits.
template <Number To, Number From>
  requires(sizeof(To) == sizeof(From) && sizeof(To) >= 4 &&
           std::integral<To> != std::integral<From>)
[[nodiscard]] Var<To> bit_cast(const Var<From>& x) {
  return detail::apply<To, From>(detail::TraceOp::bit_cast, x);
}

#define HEDDLE_DETAIL_FUNCTION(name)                        \
  template <std::unsigned_integral T>                       \
    requires(sizeof(T) >= 4)                                \
  [[nodiscard]] Var<int> name(const Var<T>& x) {            \
    return detail::apply<int, T>(detail::TraceOp::name, x); \
  }

HEDDLE_DETAIL_FUNCTION(popcount)
HEDDLE_DETAIL_FUNCTION(countl_zero)
HEDDLE_DETAIL_FUNCTION(countr_zero)
#undef HEDDLE_DETAIL_FUNCTION

// Each changes an element of a buffer, or a member of one, and gives its old value. Integers have
// 32 or 64 bits; adding and exchanging take a `float` too.
#define HEDDLE_DETAIL_FUNCTION(name, ...)                                 \
  template <class T, detail::Numeric Operand>                             \
    requires(__VA_ARGS__)                                                 \
  Var<T> name(Var<T>& element, const Operand& operand) {                  \
    return detail::apply_atomic(detail::TraceOp::name, element, operand); \
  }

HEDDLE_DETAIL_FUNCTION(atomic_add, detail::AtomicInteger<T> || std::same_as<T, float>)
HEDDLE_DETAIL_FUNCTION(atomic_exchange, detail::AtomicInteger<T> || std::same_as<T, float>)
HEDDLE_DETAIL_FUNCTION(atomic_min, detail::AtomicInteger<T>)
HEDDLE_DETAIL_FUNCTION(atomic_max, detail::AtomicInteger<T>)
HEDDLE_DETAIL_FUNCTION(atomic_and, detail::AtomicInteger<T>)
HEDDLE_DETAIL_FUNCTION(atomic_or, detail::AtomicInteger<T>)
HEDDLE_DETAIL_FUNCTION(atomic_xor, detail::AtomicInteger<T>)
#undef HEDDLE_DETAIL_FUNCTION

/// Stores `desired` only if the old value is `expected`.
template <detail::AtomicInteger T, detail::Numeric Expected, detail::Numeric Desired>
Var<T> atomic_compare_exchange(Var<T>& element, const Expected& expected, const Desired& desired) {
  return detail::apply_atomic(detail::TraceOp::atomic_compare_exchange, element, expected, desired);
}

}  // namespace heddle
