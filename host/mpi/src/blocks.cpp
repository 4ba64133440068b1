#include "blocks.hpp"

namespace heddle::mpi::detail {

Rows block_of(Rows all, int ranks, int rank) {
  const std::int64_t count = all.end - all.begin;
  const auto start = [&](std::int64_t of) {
    return all.begin + of * (count / ranks) + std::min(of, count % ranks);
  };
  return {start(rank), start(rank + 1)};
}

Rows with_halo(Rows rows, std::int64_t halo, Rows all) {
  return rows.empty() ? rows : Rows{rows.begin - halo, rows.end + halo}.within(all);
}

Rows interior_of(Rows block, std::int64_t halo, Rows all) {
  const std::int64_t begin = block.begin == all.begin ? block.begin : block.begin + halo;
  const std::int64_t end = block.end == all.end ? block.end : block.end - halo;
  return begin < end ? Rows{begin, end} : Rows{block.begin, block.begin};
}

std::vector<Neighbour> neighbours_of(Rows all, int ranks, int rank, std::int64_t halo) {
  const Rows own = block_of(all, ranks, rank);
  const Rows wanted = with_halo(own, halo, all);
  std::vector<Neighbour> neighbours;
  for (const int direction : {-1, 1}) {
    for (int other = rank + direction; other >= 0 && other < ranks; other += direction) {
      const Rows theirs = block_of(all, ranks, other);
      const Rows received = theirs.within(wanted);
      if (received.empty()) break;
      neighbours.push_back({other, own.within(with_halo(theirs, halo, all)), received});
    }
  }
  return neighbours;
}

}  // namespace heddle::mpi::detail
