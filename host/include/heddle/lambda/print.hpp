// Printing and assertions in a lambda kernel. On a device that cannot print they do nothing.
#pragma once

#include <source_location>
#include <string_view>

#include <heddle/lambda/var.hpp>

namespace heddle {
namespace detail {

template <class T>
concept Printable = Traceable<Plain<T>> || std::convertible_to<const T&, std::string_view>;

/// What one placeholder shows: a step, or with no type some text.
struct Printed {
  const TracedType* type = nullptr;
  TraceId step{};
  std::string_view text{};
};

template <Printable T>
Printed printed(const T& value) {
  if constexpr (AnyTraced<T>) {
    return {type_of<Plain<T>>, trace_id(value)};
  } else if constexpr (std::convertible_to<const T&, std::string_view>) {
    return {.text = value};
  } else if constexpr (Numeric<T>) {
    return {type_of<Plain<T>>, step_as<Plain<T>>(value)};
  } else {
    return {type_of<T>, trace_object(*type_of<T>, &value)};
  }
}

/// A condition, and where it was written.
struct Asserted {
  template <Numeric Condition>
  Asserted(const Condition& condition, std::source_location where = std::source_location::current())
      : step(step_as<bool>(condition)), site(where) {}

  TraceId step;
  std::source_location site;
};

HEDDLE_API void trace_print(std::string_view format, std::initializer_list<Printed> values);
HEDDLE_API void trace_assertion(const Asserted& condition, std::string_view format,
                                std::initializer_list<Printed> values);

}  // namespace detail

/// Prints a line for each invocation that gets here: `print("x = {:.3f} at {}", x[i], i)`. Each
/// placeholder takes the next value, which is a number, vector, array or struct, of the kernel's or
/// of C++'s, or a C++ string. A format that does not suit the values is `invalid_argument`.
template <detail::Printable... T>
void print(std::string_view format, const T&... values) {
  detail::trace_print(format, {detail::printed(values)...});
}

/// Fails the launch, checked or not, if the condition is false for any invocation. That invocation
/// carries on. The report has this call's "file:line", and the message, which is as for `print`.
template <detail::Printable... T>
void assert_that(const detail::Asserted& condition, std::string_view format = {},
                 const T&... values) {
  detail::trace_assertion(condition, format, {detail::printed(values)...});
}

}  // namespace heddle

/// `assert_that`, with the condition's own text as the message. `NDEBUG` does not remove it.
#define HEDDLE_ASSERT(...) ::heddle::assert_that((__VA_ARGS__), "{}", #__VA_ARGS__)
