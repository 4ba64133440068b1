// Reduce and scan. Memory sets their pace, so the instruction set that every processor has will do,
// and a float's bits are then the same on all of them.
#include <limits>

#include <xsimd/xsimd.hpp>

#include "primitives/blocks.hpp"

namespace heddle::cpu::primitives {
namespace {

/// A block stays in a core's second-level cache between a scan's two looks at it.
constexpr std::size_t block_bytes = 128 << 10;

template <class Number, heddle_combiner combiner>
struct Combine {
  using T = Number;
  using Limits = std::numeric_limits<T>;
  static constexpr T identity =
      combiner == HEDDLE_COMBINE_SUM       ? 0
      : combiner == HEDDLE_COMBINE_PRODUCT ? 1
      : combiner == HEDDLE_COMBINE_MINIMUM
          ? (Limits::has_infinity ? Limits::infinity() : Limits::max())
          : (Limits::has_infinity ? -Limits::infinity() : Limits::lowest());

  /// Neither SSE2 nor NEON has a product, minimum or maximum of 64-bit integers.
  static constexpr bool vectorises =
      std::is_floating_point_v<T> || sizeof(T) == 4 || combiner == HEDDLE_COMBINE_SUM;

  /// For numbers and for batches of them.
  template <class Value>
  static Value of(const Value& a, const Value& b) {
    using std::max, std::min;
    if constexpr (combiner == HEDDLE_COMBINE_SUM) {
      return a + b;
    } else if constexpr (combiner == HEDDLE_COMBINE_PRODUCT) {
      return a * b;
    } else if constexpr (combiner == HEDDLE_COMBINE_MINIMUM) {
      return min(a, b);
    } else {
      return max(a, b);
    }
  }
};

template <class C, class T = typename C::T>
T reduce_block(const Slot<T>& input, Block block) {
  using Lanes = std::conditional_t<C::vectorises, xsimd::batch<T>, T>;
  // Independent chains hide the time that one addition takes.
  std::array<Lanes, 8> chains;
  chains.fill(Lanes(C::identity));
  // A core fetches faster from several places at once than from one.
  constexpr std::size_t streams = 4;
  constexpr std::size_t line = cache_line_size / sizeof(T);
  const std::size_t length = (block.end - block.begin) / (streams * line) * line;
  for (std::size_t at = block.begin; at < block.begin + length; at += line) {
#pragma GCC unroll 4
    for (std::size_t stream = 0; stream < streams; ++stream) {
      const std::byte* source = input.address(at + stream * length);
      __builtin_prefetch(source + 16 * cache_line_size);
#pragma GCC unroll 8
      for (std::size_t part = 0; part < cache_line_size / sizeof(Lanes); ++part) {
        Lanes next;
        std::memcpy(static_cast<void*>(&next), source + part * sizeof next, sizeof next);
        Lanes& chain = chains[2 * stream + part % 2];
        chain = C::of(chain, next);
      }
    }
  }
  using Numbers = std::array<T, sizeof chains / sizeof(T)>;
  T total = C::identity;
  for (const T part : std::bit_cast<Numbers>(chains)) total = C::of(total, part);
  for (std::size_t i = block.begin + streams * length; i < block.end; ++i) {
    total = C::of(total, input[i]);
  }
  return total;
}

template <class C, class T = typename C::T>
void reduce(const Execution& execution) {
  const Slot<T> input(execution, 0);
  const Slot<T> output(execution, 1);
  require_lengths(output.size() == 1);
  const Blocks blocks{input.size(), block_bytes / sizeof(T)};
  std::vector<T> totals(std::max<std::size_t>(blocks.count(), 1), C::identity);
  for_each_block(execution, blocks,
                 [&](Block block) { totals[block.number] = reduce_block<C>(input, block); });
  // In pairs, which rounds less than in a row.
  for (std::size_t gap = 1; gap < totals.size(); gap *= 2) {
    for (std::size_t i = 0; i + gap < totals.size(); i += 2 * gap) {
      totals[i] = C::of(totals[i], totals[i + gap]);
    }
  }
  output.set(0, totals.front());
}

/// Four at a time, so that only one operation in four waits for the one before.
template <class C, bool inclusive, class T = typename C::T>
void scan_block(const Slot<T> input, const Slot<T> output, Block block, T before) {
  T within = C::identity;
  std::size_t i = block.begin;
  for (; i + 4 <= block.end; i += 4) {
    const T one = input[i];
    const T two = C::of(one, input[i + 1]);
    const T three = C::of(two, input[i + 2]);
    const T four = C::of(three, input[i + 3]);
    const T start = C::of(before, within);
    within = C::of(within, four);
    const std::size_t first = inclusive ? i : i + 1;
    output.set(inclusive ? i + 3 : i, inclusive ? C::of(before, within) : start);
    output.set(first, C::of(start, one));
    output.set(first + 1, C::of(start, two));
    output.set(first + 2, C::of(start, three));
  }
  for (; i < block.end; ++i) {
    const T earlier = std::exchange(within, C::of(within, input[i]));
    output.set(i, C::of(before, inclusive ? within : earlier));
  }
}

/// One pass over memory. A block finds its own total, waits for that of all before it, hands the
/// two on together, and is then scanned from the cache.
template <class C, bool inclusive, class T = typename C::T>
void scan(const Execution& execution) {
  const Slot<T> input(execution, 0);
  const Slot<T> output(execution, 1);
  require_lengths(output.size() == input.size());
  T running = C::identity;
  std::atomic<std::size_t> turn = 0;
  for_each_block(execution, {input.size(), block_bytes / sizeof(T)}, [&](Block block) {
    const T total = reduce_block<C>(input, block);
    const auto has_turn = [&] { return turn.load(std::memory_order_acquire) == block.number; };
    while (!spin_until(std::chrono::microseconds(20), has_turn)) std::this_thread::yield();
    const T before = std::exchange(running, C::of(running, total));
    turn.store(block.number + 1, std::memory_order_release);
    scan_block<C, inclusive>(input, output, block, before);
  });
}

template <class C>
Body body_for(heddle_primitive_kind kind) {
  if (kind == HEDDLE_PRIMITIVE_REDUCE) return reduce<C>;
  return kind == HEDDLE_PRIMITIVE_INCLUSIVE_SCAN ? scan<C, true> : scan<C, false>;
}

/// Sums and products of integers wrap, and have the same bits with a sign and without.
template <class T>
using Wrapping = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::type_identity<T>>::type;

}  // namespace

Body reduce_or_scan(const heddle_primitive_request& request) {
  return with_number(request.number, [&]<class T>(T) {
    switch (request.combiner) {
      case HEDDLE_COMBINE_SUM:
        return body_for<Combine<Wrapping<T>, HEDDLE_COMBINE_SUM>>(request.kind);
      case HEDDLE_COMBINE_PRODUCT:
        return body_for<Combine<Wrapping<T>, HEDDLE_COMBINE_PRODUCT>>(request.kind);
      case HEDDLE_COMBINE_MINIMUM:
        return body_for<Combine<T, HEDDLE_COMBINE_MINIMUM>>(request.kind);
      case HEDDLE_COMBINE_MAXIMUM:
        return body_for<Combine<T, HEDDLE_COMBINE_MAXIMUM>>(request.kind);
      default: throw sdk::Error(HEDDLE_STATUS_UNSUPPORTED, "there is no such combiner");
    }
  });
}

}  // namespace heddle::cpu::primitives
