// C++'s operators on a kernel's numbers, with C++'s conversions and results.
#pragma once

#include <heddle/lambda/var.hpp>

namespace heddle {

#define HEDDLE_DETAIL_OPERATOR(symbol, op, Allowed, ...)          \
  template <class A, class B>                                     \
    requires detail::Allowed<A, B>                                \
  [[nodiscard]] auto operator symbol(const A& a, const B& b) {    \
    return detail::apply<__VA_ARGS__>(detail::TraceOp::op, a, b); \
  }                                                               \
  template <class T, class B>                                     \
    requires detail::Allowed<Var<T>, B>                           \
  Var<T>& operator symbol##=(Var<T>& a, B b) {                    \
    return a = a symbol b;                                        \
  }

HEDDLE_DETAIL_OPERATOR(+, add, Operands, detail::Common<A, B>)
HEDDLE_DETAIL_OPERATOR(-, subtract, Operands, detail::Common<A, B>)
HEDDLE_DETAIL_OPERATOR(*, multiply, Operands, detail::Common<A, B>)
HEDDLE_DETAIL_OPERATOR(/, divide, Operands, detail::Common<A, B>)
HEDDLE_DETAIL_OPERATOR(%, remainder, IntegerOperands, detail::Common<A, B>)
HEDDLE_DETAIL_OPERATOR(&, bit_and, IntegerOperands, detail::Common<A, B>)
HEDDLE_DETAIL_OPERATOR(|, bit_or, IntegerOperands, detail::Common<A, B>)
HEDDLE_DETAIL_OPERATOR(^, bit_xor, IntegerOperands, detail::Common<A, B>)
HEDDLE_DETAIL_OPERATOR(<<, shift_left, IntegerOperands, detail::Common<A>)
HEDDLE_DETAIL_OPERATOR(>>, shift_right, IntegerOperands, detail::Common<A>)
#undef HEDDLE_DETAIL_OPERATOR

#define HEDDLE_DETAIL_COMPARISON(symbol, op, first, second)                               \
  template <class A, class B>                                                             \
    requires detail::Operands<A, B>                                                       \
  [[nodiscard]] Var<bool> operator symbol(const A & a, const B & b) {                     \
    return detail::apply<bool, detail::Common<A, B>>(detail::TraceOp::op, first, second); \
  }

HEDDLE_DETAIL_COMPARISON(<, less, a, b)
HEDDLE_DETAIL_COMPARISON(>, less, b, a)
HEDDLE_DETAIL_COMPARISON(<=, less_equal, a, b)
HEDDLE_DETAIL_COMPARISON(>=, less_equal, b, a)
HEDDLE_DETAIL_COMPARISON(==, equal, a, b)
HEDDLE_DETAIL_COMPARISON(!=, not_equal, a, b)
#undef HEDDLE_DETAIL_COMPARISON

template <Number T>
[[nodiscard]] auto operator+(const Var<T>& a) {
  return Var<detail::Common<T>>(a);
}
template <Number T>
[[nodiscard]] auto operator-(const Var<T>& a) {
  return detail::apply<detail::Common<T>>(detail::TraceOp::negate, a);
}
template <std::integral T>
[[nodiscard]] auto operator~(const Var<T>& a) {
  return detail::apply<detail::Common<T>>(detail::TraceOp::complement, a);
}
template <Number T>
[[nodiscard]] Var<bool> operator!(const Var<T>& a) {
  return detail::apply<bool>(detail::TraceOp::logical_not, a);
}

template <Number T>
Var<T>& operator++(Var<T>& a) {
  return a += 1;
}
template <Number T>
Var<T>& operator--(Var<T>& a) {
  return a -= 1;
}
template <Number T>
Var<T> operator++(Var<T>& a, int) {
  Var<T> old = a;
  ++a;
  return old;
}
template <Number T>
Var<T> operator--(Var<T>& a, int) {
  Var<T> old = a;
  --a;
  return old;
}

namespace detail {

/// The left side of `&&` or `||`. C++ converts it before it evaluates the right side, so the branch
/// that it opens holds exactly that side's steps.
template <bool go_on_if>
class ShortCircuit {
 public:
  template <Number T>
  ShortCircuit(const Var<T>& left) : result_(left) {
    trace(TraceOp::begin_if, nullptr, {go_on_if ? trace_id(result_) : trace_id(!result_)});
  }

  template <Number T>
  [[nodiscard]] Var<bool> finish(const Var<T>& right) {
    result_ = right;
    trace(TraceOp::end_block);
    return Var<bool>(Adopt{trace_id(result_)});
  }

 private:
  Var<bool> result_;
};

}  // namespace detail

/// The right side takes effect only if it is needed. That needs a left side of the kernel's, so
/// write `Var(flag) && ...` for a plain C++ `flag`.
template <Number T>
[[nodiscard]] Var<bool> operator&&(detail::ShortCircuit<true>&& left, const Var<T>& right) {
  return left.finish(right);
}
template <Number T>
[[nodiscard]] Var<bool> operator||(detail::ShortCircuit<false>&& left, const Var<T>& right) {
  return left.finish(right);
}
template <Number A, Number B>
[[nodiscard]] Var<bool> operator&&(A left, const Var<B>& right) {
  return left ? Var<bool>(right) : Var<bool>(false);
}
template <Number A, Number B>
[[nodiscard]] Var<bool> operator||(A left, const Var<B>& right) {
  return left ? Var<bool>(true) : Var<bool>(right);
}
template <Number A, Number B>
[[nodiscard]] Var<bool> operator&&(const Var<A>& left, B right) {
  return right && left;
}
template <Number A, Number B>
[[nodiscard]] Var<bool> operator||(const Var<A>& left, B right) {
  return right || left;
}

/// `condition ? a : b`, but both `a` and `b` are evaluated. It takes plain C++ numbers too.
template <detail::Numeric Condition, detail::Numeric A, detail::Numeric B>
[[nodiscard]] auto select(const Condition& condition, const A& a, const B& b) {
  using T = std::conditional_t<std::same_as<detail::Plain<A>, detail::Plain<B>>, detail::Plain<A>,
                               detail::Common<A, B>>;
  if constexpr (detail::AnyTraced<Condition, A, B>) {
    using detail::step_as;
    return Var<T>(
        detail::Adopt{detail::trace(detail::TraceOp::select, detail::type_of<T>,
                                    {step_as<bool>(condition), step_as<T>(a), step_as<T>(b)})});
  } else {
    return condition ? static_cast<T>(a) : static_cast<T>(b);
  }
}

/// The same for vectors, structs and arrays.
template <detail::Numeric Condition, class A, class B>
  requires(!detail::Numeric<A> && std::same_as<detail::Plain<A>, detail::Plain<B>>)
[[nodiscard]] auto select(const Condition& condition, const A& a, const B& b) {
  if constexpr (detail::AnyTraced<Condition, A, B>) {
    Var<detail::Plain<A>> result = b;
    detail::trace(detail::TraceOp::begin_if, nullptr, {detail::step_as<bool>(condition)});
    result = a;
    detail::trace(detail::TraceOp::end_block);
    return result;
  } else {
    return condition ? a : b;
  }
}

}  // namespace heddle
