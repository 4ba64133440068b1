#include "array.hpp"

#include <numeric>

#include <fmt/core.h>

namespace heddle::mpi::detail {

Array::Array(const Job& owner, ElementType element, std::span<const std::size_t> shape, Halo width)
    : job(owner), extents(shape.begin(), shape.end()) {
  check_shape(element, width);
  link().or_abort([&] {
    allocate(element);
    plan_transfers();
  });
}

Array::~Array() {
  for (const Event& copy : copies) {
    try {
      copy.wait();
    } catch (const Error&) {
      // The link watches what failed, and ends the job.
    }
  }
  if (link().deserted()) static_cast<void>(staging_.release());
}

/// All ranks throw, or none does.
void Array::check_shape(ElementType element, Halo width) {
  std::array<std::int64_t, 6> numbers{static_cast<std::int64_t>(element.size),
                                      static_cast<std::int64_t>(width.rows),
                                      static_cast<std::int64_t>(extents.size())};
  std::copy_n(extents.begin(), std::min<std::size_t>(extents.size(), 3), numbers.begin() + 3);
  if (!link().agree(numbers)) {
    throw Error(ErrorCode::invalid_argument,
                "the ranks differ on a distributed buffer's element, extents or halo");
  }
  if (extents.empty() || extents.size() > 3 || element.size == 0) {
    throw Error(ErrorCode::invalid_argument,
                "a distributed buffer has one to three extents, and elements of some size");
  }
  if (const std::size_t most = std::ranges::max(extents); most > INT32_MAX) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("a distributed buffer's extent of {} is not from 0 to {}",
                            static_cast<std::int64_t>(most), INT32_MAX));
  }
  for (const std::size_t extent : std::span(extents).subspan(1)) row_length *= extent;
  all = {0, static_cast<std::int64_t>(extents[0])};
  own = block_of(all, job.size(), job.rank());
  halo = static_cast<std::int64_t>(std::min(width.rows, extents[0]));

  const std::size_t largest_block = block_of(all, job.size(), 0).size();
  const std::size_t held = std::min(largest_block + 2 * static_cast<std::size_t>(halo), extents[0]);
  if (held != 0 && row_length > INT32_MAX / held) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("a rank would hold {} rows of {} elements, which passes the limit of "
                            "{} elements; use more ranks",
                            held, row_length, INT32_MAX));
  }
}

void Array::allocate(ElementType element) {
  // A misaligned block would be copied through a temporary by every launch.
  const std::size_t alignment = job.device().info().binding_alignment;
  const std::size_t unit = alignment / std::gcd(alignment, element.size);
  const Rows held = with_halo(own, halo, all);
  const std::size_t above = Rows{held.begin, own.begin}.size() * row_length;
  const std::size_t lead = (above + unit - 1) / unit * unit;
  lead_ = static_cast<std::int64_t>(lead);
  storage_ = job.runtime().buffer(element, lead + Rows{own.begin, held.end}.size() * row_length);
}

void Array::plan_transfers() {
  const std::vector<Neighbour> neighbours = neighbours_of(all, job.size(), job.rank(), halo);
  std::size_t bytes = 0;
  for (const Neighbour& each : neighbours) bytes += bytes_in(each.sent) + bytes_in(each.received);
  staging_ = std::make_unique_for_overwrite<std::byte[]>(bytes);
  std::byte* next = staging_.get();
  const auto transfer = [&](int rank, Rows rows) {
    return Transfer{
        rank, slice(rows), {std::exchange(next, next + bytes_in(rows)), bytes_in(rows)}};
  };
  for (const Neighbour& each : neighbours) {
    sends.push_back(transfer(each.rank, each.sent));
    receives.push_back(transfer(each.rank, each.received));
  }
}

AnyBuffer Array::slice(Rows rows) const {
  const std::int64_t first =
      lead_ + (rows.begin - own.begin) * static_cast<std::int64_t>(row_length);
  return storage_.slice(static_cast<std::size_t>(first), rows.size() * row_length);
}

void Array::finish_copies() {
  for (const Event& copy : copies) copy.wait();
  copies.clear();
}

}  // namespace heddle::mpi::detail
