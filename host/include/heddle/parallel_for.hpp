// Runs a C++ lambda over a range of indices on any device that takes GLSL. docs/lambdas.md is the
// guide.
#pragma once

#include <atomic>
#include <source_location>
#include <tuple>

#include <heddle/lambda/control.hpp>
#include <heddle/lambda/data.hpp>
#include <heddle/lambda/print.hpp>
#include <heddle/lambda/struct.hpp>
#include <heddle/lambda/vec.hpp>

namespace heddle {

/// The indices from `begin` up to, but not including, `end`. It is empty unless `begin < end`. Its
/// ends and its length must each fit an `int`.
struct Range {
  template <std::integral Begin, std::integral End>
  constexpr Range(Begin first, End last) noexcept : begin(widen(first)), end(widen(last)) {}

  std::int64_t begin;
  std::int64_t end;

 private:
  template <class T>
  static constexpr std::int64_t widen(T index) noexcept {
    return std::in_range<std::int64_t>(+index) ? static_cast<std::int64_t>(index) : INT64_MAX;
  }
};

namespace detail {
struct LoopCall;
struct TraceStep;
}  // namespace detail

/// Where and how a `parallel_for` runs. A `Device` or a `Runtime` converts to one.
class HEDDLE_API Loop {
 public:
  /// On this device.
  Loop(const Device& device, std::source_location site = std::source_location::current());

  /// On the device that the settings give for the kernel's name.
  Loop(const Runtime& runtime, std::source_location site = std::source_location::current());

  /// What messages, metrics and `[kernels.NAME]` call the kernel. The default is where the `Loop`
  /// was made, such as "heat.cpp:42".
  Loop& set_name(std::string name);

  /// The workgroup size. `x` goes with the last range, `y` with the one before, and so on.
  Loop& set_block(Dim3 size);

  /// As in `KernelConfiguration`.
  Loop& set_bounds(Bounds bounds);
  Loop& set_check(Check check = Check::on);

  /// Has each call give `sink` the kernel's GLSL.
  Loop& set_source_sink(std::function<void(std::string_view glsl)> sink);

  /// What it is called, and where it runs.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] Device device() const;
  [[nodiscard]] const Runtime& runtime() const noexcept { return runtime_; }

 private:
  friend detail::LoopCall;
  struct Settings;
  HEDDLE_DETAIL_HIDDEN Settings& edit();

  Runtime runtime_;
  std::optional<Device> device_;
  std::source_location site_;
  /// Null for the defaults.
  std::shared_ptr<const Settings> settings_;
};

namespace detail {

/// Throws `limit_exceeded` unless the range is one that `parallel_for` takes.
HEDDLE_API int length_of(Range range);

/// One buffer or scalar of a call.
struct LoopParameter {
  const TracedType* type;
  Value value;
  /// 0 for a scalar.
  std::size_t rank = 0;
  std::size_t size = 0;
  std::array<std::size_t, 3> extents{};
  /// Of a window, whose extents are the whole array's.
  std::optional<std::size_t> first_row{};
};

/// What is known of one call site, for one list of argument types: the hashes of its first traces.
struct LoopHistory {
  std::array<std::atomic<std::size_t>, 8> traces{};
};

/// A launch that has yet to be made. Its arguments start with the call's buffers, in their order,
/// as do the kernel's bindings.
struct PreparedLoop {
  Kernel kernel;
  Grid grid;
  std::vector<Argument> arguments;
};

struct LoopCall {
  /// Traces the body, finds or compiles its kernel, and launches that.
  [[nodiscard]] HEDDLE_API Event run() const;

  /// All of that but the launch, for a device that stands in for the loop's own.
  [[nodiscard]] PreparedLoop prepare(const Device& device) const;

  const Loop& loop;
  std::span<const Range> ranges;
  std::span<const LoopParameter> parameters;
  LoopHistory& history;
  void* body;
  /// Gets, for each index and then each parameter, its step and those of its extents.
  void (*trace_body)(void* body, const TraceId* const* steps);

 private:
  [[nodiscard]] KernelRecipe recipe(std::span<const TraceStep> steps, const Device& device) const;
  template <class Use>
  auto with_launch(const Device* device, const Use& use) const;
};

/// Holds one argument for the length of a call.
template <class T>
class LoopArgument {
  static_assert(Traceable<T>,
                "parallel_for takes a Buffer, to(v), from(v), to_from(v), shaped(...), "
                "window(...), a number, a Vec, a std::array, a Placeholder, or a struct that is "
                "given to HEDDLE_STRUCT.");

 public:
  LoopArgument(const Runtime& /*runtime*/, const T& value) : value_(value) {}
  [[nodiscard]] LoopParameter parameter() const { return {type_of<T>, value_of()}; }
  static Var<T> traced(const TraceId* steps) {
    return Var<T>(Adopt{trace(TraceOp::copy, type_of<T>, {steps[0]})});
  }

 private:
  [[nodiscard]] Value value_of() const {
    if constexpr (std::convertible_to<T, Value>) {
      return value_;
    } else {
      return Value::from_bytes(std::as_bytes(std::span<const T, 1>(&value_, 1)));
    }
  }

  const T& value_;
};

template <class T>
class LoopArgument<Placeholder<T>> : public LoopArgument<T> {
 public:
  LoopArgument(const Runtime& runtime, const Placeholder<T>& placeholder)
      : LoopArgument<T>(runtime, placeholder.value()), placeholder_(placeholder) {}
  [[nodiscard]] LoopParameter parameter() const { return {type_of<T>, placeholder_}; }

 private:
  const Placeholder<T>& placeholder_;
};

template <class T>
class LoopArgument<Buffer<T>> {
  static_assert(Traceable<std::remove_const_t<T>>,
                "A kernel does not know this buffer's element. Give its struct to HEDDLE_STRUCT.");

 public:
  using Item = T;
  LoopArgument(const Runtime& /*runtime*/, const Buffer<T>& buffer) : buffer_(buffer) {}
  [[nodiscard]] LoopParameter parameter() const {
    return {
        type_of<std::remove_const_t<T>>, buffer_.any().as({}), 1, buffer_.size(), {buffer_.size()}};
  }
  static Elements<T> traced(const TraceId* steps) { return Elements<T>(steps); }

 private:
  const Buffer<T>& buffer_;
};

template <class T>
class LoopArgument<ScopedBuffer<T>> : public LoopArgument<Buffer<T>> {
  using LoopArgument<Buffer<T>>::LoopArgument;
};

template <class T>
class LoopArgument<HostElements<T>> : ScopedBuffer<T>, public LoopArgument<Buffer<T>> {
 public:
  LoopArgument(const Runtime& runtime, const HostElements<T>& elements)
      : ScopedBuffer<T>(runtime, elements), LoopArgument<Buffer<T>>(runtime, *this) {}
};

template <class Source, std::size_t Rank>
class LoopArgument<Shaped<Source, Rank>> : LoopArgument<Source> {
 public:
  using Item = typename LoopArgument<Source>::Item;
  LoopArgument(const Runtime& runtime, const Shaped<Source, Rank>& given)
      : LoopArgument<Source>(runtime, given.source), extents_(given.extents) {}
  [[nodiscard]] LoopParameter parameter() const {
    LoopParameter result = LoopArgument<Source>::parameter();
    result.rank = Rank;
    std::ranges::copy(extents_, result.extents.begin());
    return result;
  }
  static Elements<Item, Rank> traced(const TraceId* steps) { return Elements<Item, Rank>(steps); }

 private:
  const std::array<std::size_t, Rank>& extents_;
};

template <class T, std::size_t Rank>
class LoopArgument<Window<T, Rank>> : LoopArgument<Buffer<T>> {
 public:
  using Item = T;
  LoopArgument(const Runtime& runtime, const Window<T, Rank>& given)
      : LoopArgument<Buffer<T>>(runtime, given.part), window_(given) {}
  [[nodiscard]] LoopParameter parameter() const {
    LoopParameter result = LoopArgument<Buffer<T>>::parameter();
    result.rank = Rank;
    std::ranges::copy(window_.extents, result.extents.begin());
    result.first_row = window_.first_row;
    return result;
  }
  static Elements<T, Rank> traced(const TraceId* steps) { return Elements<T, Rank>(steps, true); }

 private:
  const Window<T, Rank>& window_;
};

/// Makes each kind's traced form in turn, and then calls the body with them all.
template <class Body, class Kind = void, class... Later>
void call_traced(Body& body, const TraceId* const* steps, auto&... made) {
  if constexpr (std::is_void_v<Kind>) {
    trace_body(body, made...);
  } else {
    auto next = LoopArgument<Kind>::traced(*steps);
    call_traced<Body, Later...>(body, steps + 1, made..., next);
  }
}

template <std::size_t>
using LoopIndex = int;

template <class Run, class Body, std::size_t... dimensions, class... Given>
Event run_loop(const Run& run, const Loop& loop, std::span<const Range> ranges, Body& body,
               std::index_sequence<dimensions...>, const LoopArgument<Given>&... arguments) {
  static LoopHistory history;
  const std::array<LoopParameter, sizeof...(Given)> parameters{arguments.parameter()...};
  const auto trace_it = [](void* erased, const TraceId* const* steps) {
    call_traced<Body, LoopIndex<dimensions>..., Given...>(**static_cast<Body**>(erased), steps);
  };
  Body* address = &body;
  return run(LoopCall{loop, ranges, parameters, history, static_cast<void*>(&address), trace_it});
}

/// Gives `run` the `LoopCall` for these arguments.
template <class Run, std::size_t Rank, class Body, class... Given>
Event call_loop(const Run& run, const Loop& loop, const std::array<Range, Rank>& ranges, Body& body,
                const Given&... given) {
  // Host containers are copied back as these temporaries end.
  Event event;
  event = run_loop(run, loop, ranges, body, std::make_index_sequence<Rank>(),
                   LoopArgument<Given>(loop.runtime(), given)...);
  return event;
}

/// The last of `given` is the body.
template <std::size_t Rank, class... Given>
Event split_loop(const Loop& loop, const std::array<Range, Rank>& ranges, Given&... given) {
  const std::tuple<Given&...> all(given...);
  return [&]<std::size_t... i>(std::index_sequence<i...>) {
    return call_loop([](const LoopCall& call) { return call.run(); }, loop, ranges,
                     std::get<sizeof...(i)>(all), std::get<i>(all)...);
  }(std::make_index_sequence<sizeof...(Given) - 1>());
}

template <class T>
concept NoRange = !std::same_as<std::remove_cvref_t<T>, Range>;

}  // namespace detail

/// Calls the last argument, a generic lambda, for each index, in no order and in parallel. The
/// lambda gets the index as a `Var<int>`, and then each other argument: an `Elements` for a buffer
/// and a `Var` for a scalar.
///
///     parallel_for(device, {0, n}, x, y, 2.0f,
///                  [](auto i, auto x, auto y, auto a) { y[i] += a * x[i]; });
///
/// It is a launch like any other. With `to`, `from` or `to_from` it waits, and throws any failure.
template <detail::NoRange... Given>
Event parallel_for(const Loop& loop, Range range, Given&&... arguments_and_body) {
  return detail::split_loop(loop, std::array{range}, arguments_and_body...);
}

/// The same for each pair, or triple, of indices. The first range is the outermost, so neighbouring
/// invocations differ in the last index.
template <detail::NoRange... Given>
Event parallel_for(const Loop& loop, Range outer, Range inner, Given&&... arguments_and_body) {
  return detail::split_loop(loop, std::array{outer, inner}, arguments_and_body...);
}
template <detail::NoRange... Given>
Event parallel_for(const Loop& loop, Range outer, Range middle, Range inner,
                   Given&&... arguments_and_body) {
  return detail::split_loop(loop, std::array{outer, middle, inner}, arguments_and_body...);
}

}  // namespace heddle
