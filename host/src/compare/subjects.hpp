// Which buffers are compared, and what their bytes mean.
#pragma once

#include <heddle/compare.hpp>

namespace heddle::detail {

/// A buffer that may be written.
struct Subject {
  std::string name;
  /// Its place among the buffers of the call.
  std::size_t buffer = 0;
  /// Never empty. Each has a say only on the bytes that those before it take for padding.
  std::vector<View> views;
};

/// For arguments that `kernel` has accepted.
std::vector<Subject> subjects_of(const Kernel& kernel, std::span<const Argument> arguments);

/// For work whose kernels are not known.
std::vector<Subject> subjects_of(std::span<const AnyBuffer> buffers);

}  // namespace heddle::detail
