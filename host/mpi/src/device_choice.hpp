#pragma once

#include <heddle/runtime.hpp>

namespace heddle::mpi::detail {

/// Which of the devices that a selector matches, the best first, goes to a rank. The ranks of a
/// node take turns among those of the best one's backend and kind: blocks are equal, so one rank
/// on a weaker device would hold up all the others. There is at least one match.
std::size_t turn_among(std::span<const DeviceInfo> matches, int node_rank);

/// That choice, for the configured selectors if `selector` is empty. Throws as `Runtime::device`.
Device device_for_rank(const Runtime& runtime, std::string_view selector,
                       const Requirements& requirements, int node_rank);

}  // namespace heddle::mpi::detail
