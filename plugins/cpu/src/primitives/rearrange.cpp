// Sort and compaction. In each, blocks count their items, a sum over the counts gives every block
// its places, and the blocks then move their items there in order.
#include <bit>
#include <numeric>

#include "primitives/blocks.hpp"

namespace heddle::cpu::primitives {
namespace {

constexpr std::size_t moving_block_length = 1 << 16;
constexpr unsigned digit_bits = 8;
constexpr std::size_t digit_count = 1 << digit_bits;

/// Items of one size. The usual sizes are copied without a call.
struct Items {
  std::byte* data;
  std::size_t size;

  void copy_to(const Items& target, std::size_t to, std::size_t from) const {
    switch (size) {
      case 0: return;
      case 4: std::memcpy(target.data + to * 4, data + from * 4, 4); return;
      case 8: std::memcpy(target.data + to * 8, data + from * 8, 8); return;
      default: std::memcpy(target.data + to * size, data + from * size, size);
    }
  }
};

/// Unsigned bits that are in the order of the numbers.
template <class T>
auto ordered_bits(T key) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
  const auto bits = std::bit_cast<Bits>(key);
  if constexpr (std::is_floating_point_v<T>) {
    return (bits & sign) != 0 ? Bits{0} - bits : bits | sign;
  } else {
    return std::is_signed_v<T> ? bits ^ sign : bits;
  }
}

template <class T>
struct Side {
  Slot<T> keys;
  Items items;
};

/// Sorts `from` into `to` by one digit. False, with nothing moved, if all have the same.
template <class T>
bool sort_by_digit(const Execution& execution, const Side<T>& from, const Side<T>& to,
                   unsigned shift) {
  const auto digit_of = [shift](T key) { return ordered_bits(key) >> shift & (digit_count - 1); };
  const Blocks blocks{from.keys.size(), moving_block_length};
  std::vector<std::array<std::size_t, digit_count>> places(blocks.count());
  for_each_block(execution, blocks, [&](Block block) {
    const Slot<T> keys = from.keys;
    std::array<std::size_t, digit_count> counts{};
    for (std::size_t i = block.begin; i < block.end; ++i) ++counts[digit_of(keys[i])];
    places[block.number] = counts;
  });

  std::size_t next = 0;
  for (std::size_t digit = 0; digit < digit_count; ++digit) {
    const std::size_t first = next;
    for (auto& block : places) next += std::exchange(block[digit], next);
    if (next - first == blocks.elements) return false;
  }

  for_each_block(execution, blocks, [&](Block block) {
    // Copies, which no store through bytes can change.
    const Side<T> source = from;
    const Side<T> target = to;
    std::array<std::size_t, digit_count> place = places[block.number];
    for (std::size_t i = block.begin; i < block.end; ++i) {
      const T key = source.keys[i];
      const std::size_t position = place[digit_of(key)]++;
      // No processor follows 256 streams by itself.
      __builtin_prefetch(target.keys.address(position) + cache_line_size, 1);
      target.keys.set(position, key);
      source.items.copy_to(target.items, position, i);
    }
  });
  return true;
}

template <class T>
void radix_sort(const Execution& execution, std::size_t item_size) {
  const BindingRange* slots = execution.arguments.bindings;
  const Side<T> home{{execution, 0}, {slots[1].data, item_size}};
  const Side<T> spare{{execution, 2}, {slots[3].data, item_size}};
  require_lengths(slots[1].size == home.keys.size() * item_size && slots[2].size == slots[0].size &&
                  slots[3].size == slots[1].size);
  bool at_home = true;
  for (unsigned shift = 0; shift < 8 * sizeof(T); shift += digit_bits) {
    at_home ^= sort_by_digit(execution, at_home ? home : spare, at_home ? spare : home, shift);
  }
  if (at_home) return;
  for_each_block(execution, {home.keys.size(), moving_block_length}, [&](Block block) {
    const std::size_t count = block.end - block.begin;
    const std::size_t offset = block.begin * item_size;
    std::copy_n(spare.keys.address(block.begin), count * sizeof(T), home.keys.address(block.begin));
    std::copy_n(spare.items.data + offset, count * item_size, home.items.data + offset);
  });
}

void keep_flagged(const Execution& execution, std::size_t item_size) {
  const BindingRange* slots = execution.arguments.bindings;
  const Slot<std::uint32_t> flags(execution, 1);
  const Slot<std::uint32_t> kept(execution, 3);
  require_lengths(item_size != 0 && slots[0].size == flags.size() * item_size && kept.size() == 1);
  const Blocks blocks{flags.size(), moving_block_length};
  std::vector<std::size_t> places(blocks.count() + 1);
  for_each_block(execution, blocks, [&](Block block) {
    std::size_t count = 0;
    for (std::size_t i = block.begin; i < block.end; ++i) count += flags[i] != 0 ? 1 : 0;
    places[block.number + 1] = count;
  });
  std::partial_sum(places.begin(), places.end(), places.begin());
  kept.set(0, static_cast<std::uint32_t>(places.back()));

  const std::size_t room = slots[2].size / item_size;
  for_each_block(execution, blocks, [&](Block block) {
    const Items source{slots[0].data, item_size};
    const Items target{slots[2].data, item_size};
    const std::size_t end = std::min(places[block.number + 1], room);
    // An item that is not kept is overwritten by the next, which saves a branch.
    for (std::size_t i = block.begin, place = places[block.number]; i < block.end && place < end;
         ++i) {
      source.copy_to(target, place, i);
      place += flags[i] != 0 ? 1 : 0;
    }
  });
}

}  // namespace

Body sort(const heddle_primitive_request& request) {
  return with_number(request.number, [size = request.item_size]<class T>(T) -> Body {
    return [size](const Execution& execution) { radix_sort<T>(execution, size); };
  });
}

Body compact(const heddle_primitive_request& request) {
  return [size = request.item_size](const Execution& execution) { keep_flagged(execution, size); };
}

}  // namespace heddle::cpu::primitives
