// Small vectors, which work alike in plain C++ and in a lambda kernel.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <heddle/buffer.hpp>
#include <heddle/lambda/maths.hpp>

namespace heddle {

/// Two, three or four numbers with no padding. Two or four are aligned to their whole size.
template <Number T, std::size_t N>
struct Vec;

template <Number T>
struct alignas(2 * sizeof(T)) Vec<T, 2> {
  T x{}, y{};
  bool operator==(const Vec&) const = default;
};
template <Number T>
struct Vec<T, 3> {
  T x{}, y{}, z{};
  bool operator==(const Vec&) const = default;
};
template <Number T>
struct alignas(4 * sizeof(T)) Vec<T, 4> {
  T x{}, y{}, z{}, w{};
  bool operator==(const Vec&) const = default;
};

template <Number T, std::size_t N>
inline constexpr ScalarType component_type_of<Vec<T, N>> = scalar_type_of<T>;

namespace detail {

template <Number T, std::size_t N>
struct Describe<Vec<T, N>> {
  using Component = T;
  static constexpr TracedMember members[] = {{"x", 0, type_of<T>},
                                             {"y", sizeof(T), type_of<T>},
                                             {"z", 2 * sizeof(T), type_of<T>},
                                             {"w", 3 * sizeof(T), type_of<T>}};
  static constexpr TracedType type{
      .kind = N == 3 ? TracedType::Kind::structure : TracedType::Kind::vector,
      .size = N * sizeof(T),
      .count = N,
      .element = type_of<T>,
      .members = members,
      .name = "Vec"};
};

template <class T, std::size_t N>
struct Components;

template <class T>
struct Components<T, 2> {
  explicit Components(const Traced& whole)
      : x(member_of<T>(whole, 0)), y(member_of<T>(whole, sizeof(T))) {}
  Var<T> x, y;
};
template <class T>
struct Components<T, 3> : Components<T, 2> {
  explicit Components(const Traced& whole)
      : Components<T, 2>(whole), z(member_of<T>(whole, 2 * sizeof(T))) {}
  Var<T> z;
};
template <class T>
struct Components<T, 4> : Components<T, 3> {
  explicit Components(const Traced& whole)
      : Components<T, 3>(whole), w(member_of<T>(whole, 3 * sizeof(T))) {}
  Var<T> w;
};

}  // namespace detail

/// It has the members `x`, `y`, `z` and `w`, as far as `N` goes.
template <Number T, std::size_t N>
class Var<Vec<T, N>> : public detail::Aggregate<Vec<T, N>>, public detail::Components<T, N> {
  using Whole = detail::Aggregate<Vec<T, N>>;
  using Parts = detail::Components<T, N>;

 public:
  Var() : Parts(whole()) {}
  Var(const Vec<T, N>& value) : Whole(value), Parts(whole()) {}
  Var(const Var& other) : Whole(other.whole()), Parts(whole()) {}
  explicit Var(detail::Adopt step) : Whole(step), Parts(whole()) {}

  template <detail::Numeric... From>
    requires(sizeof...(From) == N)
  Var(const From&... components)
      : Var(detail::Adopt{detail::trace(detail::TraceOp::construct, detail::type_of<Vec<T, N>>,
                                        {detail::step_as<T>(components)...})}) {}

  Var& operator=(const Var& other) {
    Whole::operator=(other);
    return *this;
  }

 private:
  [[nodiscard]] const Whole& whole() const noexcept { return *this; }
};

/// A vector of these numbers: a `Var` of one if any is a kernel's, and else a plain `Vec`.
template <Number T, detail::Numeric... From>
[[nodiscard]] auto vec(const From&... components) {
  if constexpr (detail::AnyTraced<From...>) {
    return Var<Vec<T, sizeof...(From)>>(components...);
  } else {
    return Vec<T, sizeof...(From)>{static_cast<T>(components)...};
  }
}

namespace detail {

template <class T>
concept Vector = requires { typename Describe<Plain<T>>::Component; };

/// Two vectors of one type, or a vector and a number that stands for each component.
template <class A, class B>
concept VectorOperands =
    (Vector<A> && (Numeric<B> || std::same_as<Plain<A>, Plain<B>>)) || (Numeric<A> && Vector<B>);

template <std::size_t axis, class T, class Operand>
decltype(auto) component(const Operand& operand) {
  if constexpr (Numeric<Operand>) {
    static_assert(Integer<Operand> || !std::integral<T>,
                  "A fraction would be cut to a whole number for this vector. Make a vector of "
                  "floats with heddle::vec<float>(v.x, v.y) first.");
    return cast<T>(operand);
  } else if constexpr (axis == 0) {
    return (operand.x);
  } else if constexpr (axis == 1) {
    return (operand.y);
  } else if constexpr (axis == 2) {
    return (operand.z);
  } else {
    return (operand.w);
  }
}

/// The vector of `function`'s results. The first or the last operand is a vector.
template <class Function, class First, class... More>
auto componentwise(const Function& function, const First& first, const More&... more) {
  using Last = std::tuple_element_t<sizeof...(More), std::tuple<First, More...>>;
  using Whole = Describe<Plain<std::conditional_t<Vector<First>, First, Last>>>;
  using T = typename Whole::Component;
  const auto on = [&]<std::size_t axis>(std::integral_constant<std::size_t, axis>) {
    return function(component<axis, T>(first), component<axis, T>(more)...);
  };
  return [&]<std::size_t... axes>(std::index_sequence<axes...>) {
    return vec<T>(on(std::integral_constant<std::size_t, axes>())...);
  }(std::make_index_sequence<Whole::type.count>());
}

}  // namespace detail

// These work component by component. A number is first converted to the components' type.
#define HEDDLE_DETAIL_OPERATOR(symbol)                                                           \
  template <class A, class B>                                                                    \
    requires detail::VectorOperands<A, B>                                                        \
  [[nodiscard]] auto operator symbol(const A& a, const B& b) {                                   \
    return detail::componentwise([](const auto& x, const auto& y) { return x symbol y; }, a, b); \
  }                                                                                              \
  template <detail::Vector A, class B>                                                           \
    requires detail::VectorOperands<A, B>                                                        \
  A& operator symbol##=(A & a, const B & b) {                                                    \
    return a = a symbol b;                                                                       \
  }

HEDDLE_DETAIL_OPERATOR(+)
HEDDLE_DETAIL_OPERATOR(-)
HEDDLE_DETAIL_OPERATOR(*)
HEDDLE_DETAIL_OPERATOR(/)
#undef HEDDLE_DETAIL_OPERATOR

template <detail::Vector A>
[[nodiscard]] auto operator-(const A& a) {
  return detail::componentwise([](const auto& x) { return -x; }, a);
}

#define HEDDLE_DETAIL_FUNCTION(name)                         \
  template <detail::Vector A, class... More>                 \
    requires(detail::VectorOperands<A, More> && ...)         \
  [[nodiscard]] auto name(const A& a, const More&... more) { \
    const auto on_each = [](const auto&... x) {              \
      using std::name;                                       \
      return +name(x...);                                    \
    };                                                       \
    return detail::componentwise(on_each, a, more...);       \
  }

HEDDLE_DETAIL_FUNCTION(abs)
HEDDLE_DETAIL_FUNCTION(floor)
HEDDLE_DETAIL_FUNCTION(min)
HEDDLE_DETAIL_FUNCTION(max)
HEDDLE_DETAIL_FUNCTION(clamp)
#undef HEDDLE_DETAIL_FUNCTION

// These are more special than `std`'s, and so are chosen over them.
#define HEDDLE_DETAIL_FUNCTIONS(...)                                     \
  template <Number T, std::size_t N>                                     \
  [[nodiscard]] auto min(const __VA_ARGS__& a, const __VA_ARGS__& b) {   \
    return min<__VA_ARGS__, __VA_ARGS__>(a, b);                          \
  }                                                                      \
  template <Number T, std::size_t N>                                     \
  [[nodiscard]] auto max(const __VA_ARGS__& a, const __VA_ARGS__& b) {   \
    return max<__VA_ARGS__, __VA_ARGS__>(a, b);                          \
  }                                                                      \
  template <Number T, std::size_t N>                                     \
  [[nodiscard]] auto clamp(const __VA_ARGS__& a, const __VA_ARGS__& low, \
                           const __VA_ARGS__& high) {                    \
    return min(max(a, low), high);                                       \
  }

HEDDLE_DETAIL_FUNCTIONS(Vec<T, N>)
HEDDLE_DETAIL_FUNCTIONS(Var<Vec<T, N>>)
#undef HEDDLE_DETAIL_FUNCTIONS

/// The sum of the components' products.
template <detail::Vector A, detail::Vector B>
[[nodiscard]] auto dot(const A& a, const B& b) {
  const auto products = a * b;
  constexpr std::size_t count = detail::type_of<detail::Plain<A>>->count;
  if constexpr (count == 2) {
    return products.x + products.y;
  } else if constexpr (count == 3) {
    return products.x + products.y + products.z;
  } else {
    return products.x + products.y + products.z + products.w;
  }
}

/// The cross product of two vectors of three.
template <detail::Vector A, detail::Vector B>
  requires(detail::type_of<detail::Plain<A>>->count == 3 && detail::VectorOperands<A, B>)
[[nodiscard]] auto cross(const A& a, const B& b) {
  return vec<typename detail::Describe<detail::Plain<A>>::Component>(
      a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

/// The Euclidean length.
template <detail::Vector A>
[[nodiscard]] auto length(const A& a) {
  using std::sqrt;
  return sqrt(dot(a, a));
}

/// The same direction, with a length of 1. A vector of zeros gives NaNs.
template <detail::Vector A>
[[nodiscard]] auto normalize(const A& a) {
  return a / length(a);
}

}  // namespace heddle
