// Which rank holds which rows. Every rank works this out alike, with no messages.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace heddle::mpi::detail {

/// From `begin` up to `end`, which is no less.
struct Rows {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::size_t size() const noexcept { return static_cast<std::size_t>(end - begin); }
  [[nodiscard]] bool empty() const noexcept { return begin == end; }
  [[nodiscard]] Rows within(Rows bounds) const noexcept {
    return {std::clamp(begin, bounds.begin, bounds.end), std::clamp(end, bounds.begin, bounds.end)};
  }
  bool operator==(const Rows&) const = default;
};

/// A rank's share of `all`. The first ranks get one row more, so any empty blocks are the last.
Rows block_of(Rows all, int ranks, int rank);

/// `rows` and all that are within `halo` of one of them.
Rows with_halo(Rows rows, std::int64_t halo, Rows all);

/// The rows of a block whose halo lies inside it.
Rows interior_of(Rows block, std::int64_t halo, Rows all);

/// What passes between this rank and one other in an exchange.
struct Neighbour {
  int rank;
  Rows sent;
  Rows received;
};

/// There are more than two if the halo is wider than a block.
std::vector<Neighbour> neighbours_of(Rows all, int ranks, int rank, std::int64_t halo);

}  // namespace heddle::mpi::detail
