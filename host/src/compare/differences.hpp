#pragma once

#include "results.hpp"
#include "subjects.hpp"

namespace heddle::detail {

/// Compares two states of one buffer, which have the same size.
BufferDifferenceData find_differences(const Subject& subject, std::span<const std::byte> expected,
                                      std::span<const std::byte> found,
                                      const CompareOptions& options);

}  // namespace heddle::detail
