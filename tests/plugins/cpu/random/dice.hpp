#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace heddle::random {

/// Gives the same rolls for a seed with every standard library, which the distributions do not.
/// Keep two rolls out of one call's arguments, whose order is the compiler's choice.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  std::uint32_t below(std::uint64_t count) { return static_cast<std::uint32_t>(engine_() % count); }
  bool chance(std::uint32_t percent) { return below(100) < percent; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  template <class Range>
  auto pick(const Range& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace heddle::random
