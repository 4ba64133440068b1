// Native kernels with xsimd, which this header needs. It is not part of <heddle/heddle.hpp>. The
// vectors are as wide as the flags of the including file allow.
#pragma once

#include <algorithm>
#include <span>

#include <xsimd/xsimd.hpp>

#include <heddle/native_call.hpp>

namespace heddle {

/// Consecutive indices, one for each lane of an `xsimd::batch<T>`. In the last batch, fewer count.
template <class T>
class Lanes {
 public:
  using Batch = xsimd::batch<T>;

  Lanes(std::size_t first, std::size_t end) noexcept : first_(first), end_(end) {}

  /// The index of lane 0, and how many lanes count.
  [[nodiscard]] std::size_t first() const noexcept { return first_; }
  [[nodiscard]] std::size_t count() const noexcept { return std::min(end_ - first_, Batch::size); }

  /// A lane past the end of the span gets 0. One that does not count repeats lane 0, so that it is
  /// as safe to divide by.
  [[nodiscard]] Batch load(std::span<const T> source) const {
    const std::size_t lanes = lanes_in(source.size());
    if (lanes == Batch::size) return Batch::load_unaligned(source.data() + first_);
    std::array<T, Batch::size> padded{};
    for (std::size_t i = 0; i < lanes; ++i) padded[i] = source[first_ + i];
    for (std::size_t i = count(); i < Batch::size; ++i) padded[i] = padded[0];
    return Batch::load_unaligned(padded.data());
  }

  /// Neither kind of lane is stored.
  void store(std::span<T> target, const Batch& values) const {
    const std::size_t lanes = lanes_in(target.size());
    if (lanes == Batch::size) return values.store_unaligned(target.data() + first_);
    std::array<T, Batch::size> all;
    values.store_unaligned(all.data());
    for (std::size_t i = 0; i < lanes; ++i) target[first_ + i] = all[i];
  }

 private:
  [[nodiscard]] std::size_t lanes_in(std::size_t size) const noexcept {
    return std::min(count(), size - std::min(size, first_));
  }

  std::size_t first_;
  std::size_t end_;
};

/// Calls `body(Lanes<T>)` over the call's invocations on x that are below `count`, and returns
/// early if the launch is stopped.
///
///     for_each_batch<float>(call, n, [&](auto i) { i.store(y, a * i.load(x) + i.load(y)); });
template <class T, class Body>
void for_each_batch(const NativeCall& call, std::size_t count, const Body& body) {
  constexpr std::size_t width = xsimd::batch<T>::size;
  constexpr std::size_t between_polls = 256 * width;
  const std::size_t end = std::min(call.end(), count);
  for (std::size_t first = call.begin(); first < end && !call.stopped();) {
    const std::size_t stretch = std::min(end, first + between_polls);
    for (; first + width <= stretch; first += width) body(Lanes<T>(first, first + width));
    if (first < stretch) body(Lanes<T>(std::exchange(first, stretch), stretch));
  }
}

}  // namespace heddle
