// Branches and loops of a lambda kernel. Each body is a lambda, which is called once, to trace it.
#pragma once

#include <heddle/lambda/operators.hpp>

namespace heddle {
namespace detail {

template <class Body, class... Parameter>
void trace_body(Body& body, Parameter&... parameters) {
  static_assert(std::invocable<Body&, Parameter&...>,
                "The lambda takes one `auto` parameter for each range, and then one for each "
                "argument. That of for_ takes the counter.");
  static_assert(std::is_void_v<std::invoke_result_t<Body&, Parameter&...>>,
                "A body in a kernel returns nothing. Assign its result to a buffer or to a "
                "heddle::Var that is declared outside it.");
  body(parameters...);
}

inline void leave_loop_unless(const Var<bool>& condition) {
  trace(TraceOp::begin_if, nullptr, {trace_id(!condition)});
  trace(TraceOp::break_loop);
  trace(TraceOp::end_block);
}

}  // namespace detail

/// What `if_` gives, to go on with in the same statement.
class Otherwise {
 public:
  Otherwise(const Otherwise&) = delete;
  Otherwise& operator=(const Otherwise&) = delete;

  /// `else if (condition) body`.
  template <detail::Numeric Condition, std::invocable Body>
  Otherwise else_if(const Condition& condition, Body&& body) && {
    detail::reopen_blocks(first_end_, depth_);
    return Otherwise(condition, body, depth_ + 1);
  }

  /// `else body`.
  template <std::invocable Body>
  void else_(Body&& body) && {
    detail::reopen_blocks(first_end_, depth_);
    detail::trace_body(body);
    close();
  }

 private:
  template <detail::Numeric Condition, std::invocable Body>
  friend Otherwise if_(const Condition& condition, Body&& body);

  template <class Condition, class Body>
  Otherwise(const Condition& condition, Body& body, std::uint32_t depth) : depth_(depth) {
    detail::trace(detail::TraceOp::begin_if, nullptr, {detail::step_as<bool>(condition)});
    detail::trace_body(body);
    detail::trace(detail::TraceOp::begin_else);
    close();
  }

  void close() {
    first_end_ = detail::trace(detail::TraceOp::end_block);
    for (std::uint32_t i = 1; i < depth_; ++i) detail::trace(detail::TraceOp::end_block);
  }

  std::uint32_t depth_;
  detail::TraceId first_end_;
};

/// `if (condition) body`. Follow it with `.else_if(...)` or `.else_(...)`.
template <detail::Numeric Condition, std::invocable Body>
Otherwise if_(const Condition& condition, Body&& body) {
  return Otherwise(condition, body, 1);
}

/// `while (condition()) body`. The condition is a lambda, since it is evaluated on each pass.
template <std::invocable Condition, std::invocable Body>
void while_(Condition&& condition, Body&& body) {
  detail::trace(detail::TraceOp::begin_loop);
  detail::leave_loop_unless(condition());
  detail::trace_body(body);
  detail::trace(detail::TraceOp::end_block);
}

/// Calls `body(k)` for `k` from `begin` towards `end`, which it does not reach. `step` may be
/// negative. All three are evaluated once, and `k` is a copy of the counter.
template <detail::Numeric Begin, detail::Numeric End, detail::Numeric Step, class Body>
void for_(const Begin& begin, const End& end, const Step& step, Body&& body) {
  using T = detail::Common<Begin, End, Step>;
  const Var<T> counter = begin;
  const Var<T> limit = end;
  const Var<T> stride = step;
  const auto rising = step > 0;
  detail::trace(detail::TraceOp::begin_loop, nullptr, {trace_id(counter), trace_id(stride)});
  if constexpr (!detail::AnyTraced<Step>) {
    detail::leave_loop_unless(rising ? counter < limit : counter > limit);
  } else {
    detail::leave_loop_unless(select(rising, counter < limit, limit < counter));
  }
  Var<T> current = counter;
  detail::trace_body(body, current);
  detail::trace(detail::TraceOp::end_block);
}

/// The same with a step of 1.
template <detail::Numeric Begin, detail::Numeric End, class Body>
void for_(const Begin& begin, const End& end, Body&& body) {
  for_(begin, end, 1, body);
}

/// `break` and `continue`, for the innermost `for_` or `while_`.
inline void break_() { detail::trace(detail::TraceOp::break_loop); }
inline void continue_() { detail::trace(detail::TraceOp::continue_loop); }

/// Ends this invocation of the kernel, from any depth and any helper function.
inline void return_() { detail::trace(detail::TraceOp::leave); }

}  // namespace heddle
