#pragma once

#include "graph/recording.hpp"

namespace heddle::detail {

/// What one replay uses for a recording's operands and scalars.
struct ReplayValues {
  std::span<const Region> regions;
  std::span<const std::byte> scalars;
  /// The placeholders that have been given values.
  std::span<const void* const> closed;
};

[[nodiscard]] Event replay(const std::shared_ptr<Core>& core,
                           const std::shared_ptr<const Recording>& recording,
                           const ReplayValues& values, std::pmr::memory_resource& memory);

}  // namespace heddle::detail
