// The arrays that a lambda kernel can be given, and how it sees them.
#pragma once

#include <exception>

#include <heddle/lambda/operators.hpp>
#include <heddle/runtime.hpp>

namespace heddle {

/// The application's own elements, and which way they are to be copied. See `to`.
template <Element T>
struct HostElements {
  std::span<T> memory;
  /// Whether a device needs what they hold now.
  bool to_device = true;
};

namespace detail {

template <class R>
auto span_of(R&& range) {
  static_assert(std::is_lvalue_reference_v<R> || std::ranges::enable_borrowed_range<R>,
                "A temporary container would be gone too soon. Give it a name.");
  return std::span(std::data(range), std::size(range));
}

}  // namespace detail

/// A vector, array or span that a kernel only reads. It is copied to a device that has a memory of
/// its own, and not back.
template <detail::ContiguousRange R>
[[nodiscard]] HostElements<const detail::RangeElement<R>> to(R&& range) {
  return {detail::span_of(std::forward<R>(range))};
}

/// One that a kernel fills. It is copied back only, so an element that the kernel does not write
/// is then undefined.
template <detail::ContiguousRange R>
[[nodiscard]] HostElements<detail::RangeElement<R>> from(R&& range) {
  return {detail::span_of(std::forward<R>(range)), false};
}

/// One that is copied both ways.
template <detail::ContiguousRange R>
[[nodiscard]] HostElements<detail::RangeElement<R>> to_from(R&& range) {
  return {detail::span_of(std::forward<R>(range))};
}

/// A buffer over the application's elements, for a scope: `ScopedBuffer x(runtime, to_from(xs));`.
/// They stay on a device between launches, and are copied back when it ends. Leave them alone
/// meanwhile.
template <Element T>
class ScopedBuffer : public Buffer<T> {
 public:
  ScopedBuffer(const Runtime& runtime, HostElements<T> elements)
      : Buffer<T>(borrow(runtime, elements)) {}
  ScopedBuffer(const ScopedBuffer&) = delete;
  ScopedBuffer& operator=(const ScopedBuffer&) = delete;

  /// Calls `sync`. Throws if the work that wrote the elements failed, unless an exception is
  /// already on its way.
  ~ScopedBuffer() noexcept(false) {
    try {
      this->sync();
    } catch (const Error&) {
      if (std::uncaught_exceptions() == exceptions_) throw;
    }
  }

 private:
  static Buffer<T> borrow(const Runtime& runtime, HostElements<T> elements) {
    if constexpr (!std::is_const_v<T>) {
      if (!elements.to_device) return runtime.borrow_for_output(elements.memory);
    }
    return runtime.borrow(elements.memory);
  }

  int exceptions_ = std::uncaught_exceptions();
};

/// A `Buffer` or `HostElements` with two or three dimensions, in row-major order.
template <class Source, std::size_t Rank>
struct Shaped {
  Source source;
  /// The outermost first. Their product is the number of elements.
  std::array<std::size_t, Rank> extents;
};

/// `shaped(image, rows, columns)`, which a kernel indexes as `image(row, column)`.
template <Element T, std::integral... Extent>
  requires(sizeof...(Extent) == 2 || sizeof...(Extent) == 3)
[[nodiscard]] Shaped<Buffer<T>, sizeof...(Extent)> shaped(const Buffer<T>& buffer,
                                                          Extent... extents) {
  return {buffer, {static_cast<std::size_t>(extents)...}};
}
template <Element T, std::integral... Extent>
  requires(sizeof...(Extent) == 2 || sizeof...(Extent) == 3)
[[nodiscard]] Shaped<HostElements<T>, sizeof...(Extent)> shaped(HostElements<T> elements,
                                                                Extent... extents) {
  return {elements, {static_cast<std::size_t>(extents)...}};
}

/// Some whole rows of a larger array, in row-major order. A row is all that has one outermost
/// index.
template <Element T, std::size_t Rank>
struct Window {
  Buffer<T> part;
  /// Which row of the whole array `part` starts with.
  std::size_t first_row;
  /// Of the whole array, the outermost first.
  std::array<std::size_t, Rank> extents;
};

/// `window(part, first_row, rows, columns)`. A kernel sees the whole array's indices, extents and
/// size, and a row that `part` does not hold is out of bounds. The part and each extent must fit an
/// `int`. The whole array need not, unless the kernel uses `a[k]` or `a.size()`.
template <Element T, std::integral First, std::integral... Extent>
  requires(sizeof...(Extent) >= 1 && sizeof...(Extent) <= 3)
[[nodiscard]] Window<T, sizeof...(Extent)> window(const Buffer<T>& part, First first_row,
                                                  Extent... extents) {
  return {part, static_cast<std::size_t>(first_row), {static_cast<std::size_t>(extents)...}};
}

namespace detail {

/// For a window's steps: where in its part a row, or an element, of the whole array is, and the
/// size of the whole.
HEDDLE_API TraceId window_row(const TraceId* steps, std::size_t rank, TraceId row);
HEDDLE_API TraceId window_position(const TraceId* steps, std::size_t rank, TraceId position);
HEDDLE_API TraceId window_size(const TraceId* steps, std::size_t rank);

}  // namespace detail

/// A buffer inside a kernel. Indexing gives a reference, as with `std::span`.
template <class T, std::size_t Rank = 1>
class Elements {
 public:
  using value_type = std::remove_const_t<T>;
  using reference = std::conditional_t<std::is_const_v<T>, const Var<value_type>, Var<value_type>>&;

  /// Takes the steps for the buffer and for any extents.
  explicit Elements(const detail::TraceId* steps, bool window = false) noexcept
      : steps_(steps), window_(window) {}

  /// By position among all the elements.
  template <detail::Integer Index>
  reference operator[](const Index& index) const {
    if (!window_) return at<Rank>(index);
    return at<Rank>(adopt(detail::window_position(steps_, Rank, detail::step_as<int>(index))));
  }

  /// By an index for each dimension, the outermost first.
  template <detail::Integer Row, detail::Integer... Index>
    requires(1 + sizeof...(Index) == Rank)
  reference operator()(const Row& row, const Index&... indices) const {
    if (!window_) return at<1>(row, indices...);
    return at<1>(adopt(detail::window_row(steps_, Rank, detail::step_as<int>(row))), indices...);
  }

  /// The number of elements in all, and in one dimension.
  [[nodiscard]] Var<int> size() const {
    if (window_) return +adopt(detail::window_size(steps_, Rank));
    return adopt(detail::trace(detail::TraceOp::length, detail::type_of<int>, {steps_[0]}));
  }
  [[nodiscard]] Var<int> extent(std::size_t dimension) const {
    if (dimension >= Rank) {
      throw Error(ErrorCode::invalid_argument, "a buffer has no extent in that dimension");
    }
    if (Rank == 1) return size();
    return +adopt(steps_[1 + dimension]);
  }

 private:
  static Var<int> adopt(detail::TraceId step) noexcept { return Var<int>(detail::Adopt{step}); }

  /// By indices into the buffer that is bound.
  template <std::size_t dimension, class Index>
  [[nodiscard]] reference at(const Index& position) const {
    return detail::element_of<value_type>(steps_[0], position);
  }
  template <std::size_t dimension, class Outer, class Next, class... Inner>
  [[nodiscard]] reference at(const Outer& outer, const Next& next, const Inner&... inner) const {
    return at<dimension + 1>(cast<int>(outer) * extent(dimension) + cast<int>(next), inner...);
  }

  const detail::TraceId* steps_;
  bool window_;
};

}  // namespace heddle
