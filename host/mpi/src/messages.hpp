#pragma once

#include <algorithm>
#include <cstddef>

namespace heddle::mpi::detail {

/// MPI counts in ints, so anything longer goes as several messages, which arrive in order. This is
/// long enough to hide their latency, and short enough to stage.
inline constexpr std::size_t longest_message = 16 << 20;

inline constexpr int halo_tag = 1;
inline constexpr int block_tag = 2;

/// Calls `use(offset, count)` for each message of a run of bytes.
template <class Use>
void for_each_message(std::size_t bytes, const Use& use) {
  for (std::size_t offset = 0; offset < bytes; offset += longest_message) {
    use(offset, static_cast<int>(std::min(bytes - offset, longest_message)));
  }
}

}  // namespace heddle::mpi::detail
