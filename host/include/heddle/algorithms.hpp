// Reduce, scan, copy_if and sort, on any device that takes GLSL. Those that give an `Event` leave
// their results on the device, and can be recorded in a graph. The others wait. Each takes a
// `Device`, a `Runtime` or a `Loop` to say where it runs. A `Loop`'s other settings are for a
// lambda.
#pragma once

#include <heddle/parallel_for.hpp>

namespace heddle {

/// How numbers are combined. Integers wrap. No numbers at all give 0, 1, and the greatest and the
/// least value, which for floats are infinite.
enum class Combiner : std::uint32_t { sum, product, minimum, maximum };
using enum Combiner;

/// An integer or a floating-point number of 32 or 64 bits.
template <class T>
concept WideNumber = Number<std::remove_const_t<T>> && sizeof(T) >= 4;

namespace detail {

HEDDLE_API Event reduce(const Device& device, const AnyBuffer& input, const AnyBuffer& result,
                        Combiner combiner);
/// Waits, and tells the analyser.
HEDDLE_API Scalar reduce(const Device& device, const AnyBuffer& input, Combiner combiner);
HEDDLE_API Event scan(const Device& device, const AnyBuffer& input, const AnyBuffer& output,
                      Combiner combiner, bool inclusive);
HEDDLE_API Event compact(const Device& device, const AnyBuffer& input, const AnyBuffer& flags,
                         const AnyBuffer& output, const AnyBuffer& count);
HEDDLE_API Event sort(const Device& device, const AnyBuffer& keys, const AnyBuffer* values);
HEDDLE_API Scalar identity_of(Combiner combiner, ScalarType type);

template <class Kind>
using TracedForm = decltype(LoopArgument<std::remove_cvref_t<Kind>>::traced(nullptr));

/// What the application's lambda gives, as a `T`.
template <class T, class Function, class... Parameter>
Var<T> sealed_call(Function& function, Parameter&... parameters) {
  seal_blocks(true);
  Var<T> result = function(parameters...);
  seal_blocks(false);
  return result;
}

/// Calls `use(last, all the others...)`.
template <class Use, class... Given>
decltype(auto) with_last_first(const Use& use, Given&... given) {
  const std::tuple<Given&...> all(given...);
  return [&]<std::size_t... i>(std::index_sequence<i...>) -> decltype(auto) {
    return use(std::get<sizeof...(i)>(all), std::get<i>(all)...);
  }(std::make_index_sequence<sizeof...(Given) - 1>());
}

/// Each invocation combines some dozens of terms, as far apart as a tile is wide, so that
/// neighbouring invocations read neighbouring elements. Gives what the invocations came to.
template <class T, class Term, class... Given>
Buffer<T> partial_results(const Loop& loop, Range range, Combiner combiner, Term& term,
                          Given&... given) {
  constexpr unsigned width = 64;
  constexpr unsigned tile = 32 * width;
  const auto count = static_cast<unsigned>(length_of(range));
  const unsigned tiles = (count + tile - 1) / tile;
  auto partials = loop.runtime().buffer<T>(std::size_t{tiles} * width, Contents::undefined);
  const auto body = [&](auto row, auto lane, auto out, auto begin, auto length, auto&... traced) {
    Var<T> total = identity_of(combiner, scalar_type_of<T>).template as<T>();
    const auto first = cast<unsigned>(row) * tile;
    for_(first, min(first + tile, length), width, [&](auto start) {
      const auto position = start + cast<unsigned>(lane);
      if_(position < length, [&] {
        auto index = begin + cast<int>(position);
        const Var<T> next = sealed_call<T>(term, index, traced...);
        total = combiner == sum       ? total + next
                : combiner == product ? total * next
                : combiner == minimum ? min(total, next)
                                      : max(total, next);
      });
    });
    out[row * int{width} + lane] = total;
  };
  parallel_for(loop, {0, tiles}, {0, width}, partials,
               count != 0 ? static_cast<int>(range.begin) : 0, count, given..., body);
  return partials;
}

}  // namespace detail

/// Combines all the elements. The order is fixed for a device and a length, so a sum of floats has
/// the same bits on every run.
template <WideNumber T>
[[nodiscard]] auto reduce(const Loop& loop, const Buffer<T>& input, Combiner combiner = sum) {
  return detail::reduce(loop.device(), input, combiner).template as<std::remove_const_t<T>>();
}

/// The same, into a buffer of one element.
template <WideNumber T>
Event reduce_async(const Loop& loop, const Buffer<T>& input,
                   const Buffer<std::remove_const_t<T>>& result, Combiner combiner = sum) {
  return detail::reduce(loop.device(), input, result, combiner);
}

/// Combines what a lambda gives for each index. Its arguments are as in `parallel_for`.
///
///     float dot = transform_reduce(device, {0, n}, sum, x, y,
///                                  [](auto i, auto x, auto y) { return x[i] * y[i]; });
template <class... Given>
[[nodiscard]] auto transform_reduce(const Loop& loop, Range range, Combiner combiner,
                                    Given&&... arguments_and_term) {
  const auto run = [&]<class Term, class... Kind>(Term& term, Kind&... given) {
    using Result = std::invoke_result_t<Term&, Var<int>&, detail::TracedForm<Kind>&...>;
    using T = detail::Common<std::remove_cvref_t<Result>>;
    return reduce(loop, detail::partial_results<T>(loop, range, combiner, term, given...),
                  combiner);
  };
  return detail::with_last_first(run, arguments_and_term...);
}

/// The same, into a buffer of one element, to whose type each term is converted.
template <WideNumber T, class... Given>
Event transform_reduce_async(const Loop& loop, Range range, const Buffer<T>& result,
                             Combiner combiner, Given&&... arguments_and_term) {
  const auto run = [&](auto&... given) {
    return reduce_async(loop, detail::partial_results<T>(loop, range, combiner, given...), result,
                        combiner);
  };
  return detail::with_last_first(run, arguments_and_term...);
}

/// `output[i]` becomes the combination of `input[0]` to `input[i]`. The two have one length, and
/// are the same elements or do not overlap.
template <WideNumber T>
Event inclusive_scan(const Loop& loop, const Buffer<T>& input,
                     const Buffer<std::remove_const_t<T>>& output, Combiner combiner = sum) {
  return detail::scan(loop.device(), input, output, combiner, true);
}

/// The same without `input[i]` itself.
template <WideNumber T>
Event exclusive_scan(const Loop& loop, const Buffer<T>& input,
                     const Buffer<std::remove_const_t<T>>& output, Combiner combiner = sum) {
  return detail::scan(loop.device(), input, output, combiner, false);
}

/// Copies, in order, the elements for which a lambda gives true, and puts their number in `count`.
/// The lambda gets an element and then the other arguments, as in `parallel_for`. The two buffers
/// do not overlap. Elements that `output` has no room for are counted, and not copied.
template <Element T, class... Given>
Event copy_if_async(const Loop& loop, const Buffer<T>& input,
                    const Buffer<std::remove_const_t<T>>& output,
                    const Buffer<std::uint32_t>& count, Given&&... arguments_and_test) {
  const auto flags = loop.runtime().buffer<std::uint32_t>(input.size(), Contents::undefined);
  const auto flag_all = [&](auto& test, auto&... given) {
    parallel_for(loop, {0, input.size()}, Buffer<const T>(input), flags, given...,
                 [&](auto i, auto elements, auto kept, auto&... traced) {
                   kept[i] = detail::sealed_call<bool>(test, elements[i], traced...);
                 });
  };
  detail::with_last_first(flag_all, arguments_and_test...);
  return detail::compact(loop.device(), input, flags, output, count);
}

/// The same, and gives the number. Throws `invalid_argument` if `output` had too little room.
template <Element T, class... Given>
std::size_t copy_if(const Loop& loop, const Buffer<T>& input,
                    const Buffer<std::remove_const_t<T>>& output, Given&&... arguments_and_test) {
  const auto count = loop.runtime().buffer<std::uint32_t>(1, Contents::undefined);
  copy_if_async(loop, input, output, count, arguments_and_test...);
  const std::size_t kept = count.read().front();
  if (kept <= output.size()) return kept;
  throw Error(ErrorCode::invalid_argument, "copy_if: " + std::to_string(kept) +
                                               " elements pass, and the output has room for " +
                                               std::to_string(output.size()));
}

/// Sorts in place into rising order. -0 equals 0, and a NaN lies beyond the infinity of its sign.
template <WideNumber Key>
  requires(!std::is_const_v<Key>)
Event sort(const Loop& loop, const Buffer<Key>& keys) {
  return detail::sort(loop.device(), keys, nullptr);
}

/// The same, with a value for each key that moves with it. Equal keys keep their order.
template <WideNumber Key, Element Item>
  requires(!std::is_const_v<Key> && !std::is_const_v<Item>)
Event sort(const Loop& loop, const Buffer<Key>& keys, const Buffer<Item>& values) {
  return detail::sort(loop.device(), keys, &values.any());
}

}  // namespace heddle
