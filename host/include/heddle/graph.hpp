// Work that is recorded once and replayed many times.
#pragma once

#include <heddle/arguments.hpp>

namespace heddle {

namespace detail {
struct GraphHandle;
}

/// What one replay of a graph uses in place of something that was recorded.
class Replacement {
 public:
  /// Another buffer of the same size and element type, for `recorded` and for every slice of it.
  Replacement(const AnyBuffer& recorded, const AnyBuffer& buffer) noexcept
      : recorded_(recorded), value_(buffer) {}

  /// Another value, wherever the placeholder was an argument.
  template <class T>
  Replacement(const Placeholder<T>& placeholder, const std::type_identity_t<T>& value)
      : recorded_(placeholder), value_(value) {}

 private:
  friend detail::Internals;
  Value recorded_;
  Value value_;
};

/// The launches, copies, fills and writes that `Runtime::record` captured. It keeps their kernels
/// and buffers alive. Immutable, cheap to copy and safe to share between threads.
class HEDDLE_API Graph {
 public:
  /// A graph that does nothing.
  Graph() noexcept = default;

  /// Has the effect of making the recorded calls again, at a fraction of their cost. Replacements
  /// hold for this replay only, and all at once, so `{{a, b}, {b, a}}` swaps two buffers.
  Event launch(std::span<const Replacement> replacements) const;
  Event launch(std::initializer_list<Replacement> replacements = {}) const {
    return launch(std::span(replacements.begin(), replacements.size()));
  }

 private:
  friend class Runtime;
  std::shared_ptr<const detail::GraphHandle> state_;
};

}  // namespace heddle
