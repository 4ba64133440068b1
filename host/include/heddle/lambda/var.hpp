// The variables of a lambda kernel. Using one records a step of the kernel, and computes nothing.
#pragma once

#include <concepts>
#include <new>

#include <heddle/lambda/trace.hpp>

namespace heddle {

/// What a lambda kernel can hold: a number, a `Vec`, a struct given to `HEDDLE_STRUCT`, or an array
/// of these.
template <class T>
concept Traceable = requires { detail::Describe<T>::type; };

/// A variable of a lambda kernel, which behaves as a `T` does in C++. It starts as `T{}`, and
/// belongs to the block, in the kernel, in which it was made.
template <class T>
class Var;

template <Traceable T>
Var(T) -> Var<T>;

namespace detail {

template <class T>
inline constexpr const TracedType* type_of = &Describe<T>::type;

/// Says that a `Var` is a step of the trace, and not a copy of it.
struct Adopt {
  TraceId id;
};

class Traced {
 public:
  Traced(const Traced&) = delete;
  Traced& operator=(const Traced&) = delete;
  friend TraceId trace_id(const Traced& traced) noexcept { return traced.id_; }

 protected:
  explicit Traced(TraceId id) noexcept : id_(id) {}
  ~Traced() = default;

 private:
  TraceId id_;
};

template <class T>
struct Untraced {
  using type = T;
};
template <class T>
struct Untraced<Var<T>> {
  using type = T;
};

template <class T>
  requires std::is_enum_v<T> && std::convertible_to<T, int>
struct Untraced<T> {
  using type = decltype(+T());
};

/// `T` for both `T` and `Var<T>`, and for an unscoped enumeration the integer that it becomes.
template <class T>
using Plain = typename Untraced<T>::type;

template <class... T>
concept AnyTraced = (std::same_as<T, Var<Plain<T>>> || ...);

template <class T>
concept Numeric = Number<Plain<T>>;

template <class T>
concept Integer = std::integral<Plain<T>>;

/// Operands for one step of a kernel, as against plain C++.
template <class... T>
concept Operands = (Numeric<T> && ...) && AnyTraced<T...>;

template <class... T>
concept IntegerOperands = (Integer<T> && ...) && AnyTraced<T...>;

/// What C++'s usual arithmetic conversions give.
template <class... T>
using Common = decltype((0 + ... + std::declval<Plain<T>>()));

/// The step for a number, converted to `T`.
template <Number T, Numeric From>
TraceId step_as(const From& value) {
  if constexpr (!AnyTraced<From>) {
    return trace(TraceOp::constant, type_of<T>, {}, Scalar(static_cast<T>(value)).bits());
  } else if constexpr (std::same_as<Plain<From>, T>) {
    return trace_id(value);
  } else {
    return trace(TraceOp::copy, type_of<T>, {trace_id(value)});
  }
}

/// One step whose operands are converted to `In`.
template <class Out, class In = Out, class... From>
Var<Out> apply(TraceOp op, const From&... operands) {
  return Var<Out>(Adopt{trace(op, type_of<Out>, {step_as<In>(operands)...})});
}

/// A reference to an element of an array or buffer. Copying from it reads, as in C++.
template <class T, Integer Index>
Var<T>& element_of(TraceId whole, const Index& index) {
  using Narrow = std::conditional_t<std::same_as<Plain<Index>, unsigned>, unsigned, int>;
  const Var<Narrow> fixed = index;
  const Adopt element{trace(TraceOp::element, type_of<T>, {whole, trace_id(fixed)})};
  return *new (trace_memory(sizeof(Var<T>))) Var<T>(element);
}

template <class T>
Adopt member_of(const Traced& whole, std::size_t offset) {
  return {trace(TraceOp::member, type_of<T>, {trace_id(whole)}, offset)};
}

/// What variables with parts have in common.
template <class T>
class Aggregate : public Traced {
 public:
  Aggregate() : Traced(initial_step()) {}
  Aggregate(const T& value) : Traced(trace_object(*type_of<T>, &value)) {}
  Aggregate(const Aggregate& other) : Traced(trace(TraceOp::copy, type_of<T>, {trace_id(other)})) {}
  explicit Aggregate(Adopt step) noexcept : Traced(step.id) {}

  Aggregate& operator=(const Aggregate& other) {
    trace(TraceOp::assign, nullptr, {trace_id(*this), trace_id(other)});
    return *this;
  }

 private:
  static TraceId initial_step() {
    if constexpr (std::is_default_constructible_v<T> &&
                  !std::is_trivially_default_constructible_v<T>) {
      const T value{};
      return trace_object(*type_of<T>, &value);
    } else {
      return trace(TraceOp::zeros, type_of<T>);
    }
  }
};

}  // namespace detail

template <Number T>
class Var<T> : public detail::Traced {
 public:
  using value_type = T;

  Var() : Var(0) {}
  template <detail::Numeric From>
    requires(!detail::AnyTraced<From>)
  Var(From value) : Traced(detail::step_as<T>(value)) {}
  Var(const Var& other) : Traced(copy_of(other)) {}
  template <Number From>
  Var(const Var<From>& other) : Traced(copy_of(other)) {}
  explicit Var(detail::Adopt step) noexcept : Traced(step.id) {}

  /// By value, since C++ reads the right side before it evaluates the left.
  Var& operator=(Var other) { return assign(trace_id(other)); }
  template <detail::Numeric From>
  Var& operator=(From value) {
    return assign(detail::step_as<T>(value));
  }

  /// Its value is not known until the kernel runs, so this does not compile.
  template <Number To>
  operator To() const {
    static_assert(!std::same_as<To, bool>,
                  "A kernel's value cannot steer C++. Write heddle::if_(condition, [&] { ... }), "
                  "heddle::while_, heddle::for_ or heddle::select(condition, a, b). In place of "
                  "assert, write HEDDLE_ASSERT(condition).");
    static_assert(std::same_as<To, bool>,
                  "A kernel's value cannot become a C++ number. Keep it in `auto` or "
                  "heddle::Var<T>, and convert it with heddle::cast<T>(value).");
    return To();
  }

 private:
  Var& assign(detail::TraceId value) {
    detail::trace(detail::TraceOp::assign, nullptr, {trace_id(*this), value});
    return *this;
  }

  static detail::TraceId copy_of(const Traced& other) {
    return detail::trace(detail::TraceOp::copy, detail::type_of<T>, {trace_id(other)});
  }
};

/// A `std::array` or a built-in array. Its index may be a value of the kernel.
template <class T>
  requires requires { typename detail::Describe<T>::Item; }
class Var<T> : public detail::Aggregate<T> {
 public:
  using value_type = typename detail::Describe<T>::Item;
  using detail::Aggregate<T>::Aggregate;

  [[nodiscard]] static constexpr int size() noexcept {
    return static_cast<int>(detail::type_of<T>->count);
  }

  template <detail::Integer Index>
  Var<value_type>& operator[](const Index& index) {
    return detail::element_of<value_type>(trace_id(*this), index);
  }
  template <detail::Integer Index>
  const Var<value_type>& operator[](const Index& index) const {
    return detail::element_of<value_type>(trace_id(*this), index);
  }
};

/// `static_cast`, for a number of the kernel's or of C++'s.
template <Number To, detail::Numeric From>
[[nodiscard]] auto cast(const From& value) {
  if constexpr (!detail::AnyTraced<From>) {
    return static_cast<To>(value);
  } else {
    return Var<To>(value);
  }
}

}  // namespace heddle
