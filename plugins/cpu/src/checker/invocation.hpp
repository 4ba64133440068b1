#pragma once

#include <bit>
#include <compare>
#include <cstdint>

namespace heddle::cpu::checker {

/// Both are indices, with x running fastest.
struct Invocation {
  std::uint64_t group = 0;
  std::uint32_t local = 0;

  auto operator<=>(const Invocation&) const = default;
};

/// The invocations of one vector that reach a probe together, and their values.
struct ActiveLanes {
  std::uint32_t first_local;
  std::uint64_t mask;
  /// The first value of every lane, then the second, and so on.
  const std::uint64_t* values;

  /// Calls `visit(local index, lane)` in rising order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::uint64_t rest = mask; rest != 0; rest &= rest - 1) {
      const auto lane = static_cast<std::uint32_t>(std::countr_zero(rest));
      visit(first_local + lane, lane);
    }
  }
};

}  // namespace heddle::cpu::checker
