#pragma once

#include <heddle/runtime.hpp>

namespace heddle::detail {

/// What some buffers held when it was made, and how they overlap.
class Inputs {
 public:
  explicit Inputs(std::span<const AnyBuffer> buffers);

  /// New buffers with the same bytes, element types and overlaps.
  [[nodiscard]] std::vector<AnyBuffer> copies(const Runtime& runtime) const;

 private:
  struct Part {
    std::size_t stretch = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
    ElementType element;
    bool read_only = false;
  };

  /// The bytes of each set of buffers that overlap.
  std::vector<std::vector<std::byte>> stretches_;
  /// One for each buffer.
  std::vector<Part> parts_;
};

}  // namespace heddle::detail
