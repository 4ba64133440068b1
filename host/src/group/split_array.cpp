#include "split_array.hpp"

#include <numeric>

#include <fmt/core.h>

#include "group.hpp"

namespace heddle::detail {
namespace {

/// Beyond any index, and far from overflow.
constexpr std::int64_t far_row = std::int64_t{1} << 40;

std::size_t checked_row_length(ElementType element, std::span<const std::size_t> extents) {
  if (extents.empty() || extents.size() > 3 || element.size == 0) {
    throw Error(ErrorCode::invalid_argument,
                "a split buffer has one to three extents, and elements of at least a byte");
  }
  auto bytes = static_cast<double>(element.size);
  for (const std::size_t extent : extents) {
    bytes *= static_cast<double>(std::max<std::size_t>(extent, 1));
    if (extent <= INT32_MAX && bytes < 0x1p60) continue;
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("a split buffer's extents must each be from 0 to {}, and its size "
                            "under 2^60 bytes",
                            INT32_MAX));
  }
  return std::accumulate(extents.begin() + 1, extents.end(), std::size_t{1}, std::multiplies());
}

}  // namespace

RowSpan indices_of(const RowCounts& shares, std::size_t device) {
  if (shares[device] == 0) return {};
  const auto own = shares.begin() + static_cast<std::ptrdiff_t>(device);
  const std::int64_t before = std::accumulate(shares.begin(), own, std::int64_t{0});
  const std::int64_t after = std::accumulate(own + 1, shares.end(), std::int64_t{0});
  return {before != 0 ? before : -far_row, after != 0 ? before + *own : far_row};
}

SplitArray::SplitArray(std::shared_ptr<Group> its_group, ElementType its_element,
                       std::span<const std::size_t> its_extents, Halo its_halo)
    : group(std::move(its_group)),
      element(its_element),
      extents(its_extents.begin(), its_extents.end()),
      row_length(checked_row_length(element, extents)),
      rows(static_cast<std::int64_t>(extents.front())),
      halo(static_cast<std::int64_t>(std::min<std::size_t>(its_halo.rows, INT32_MAX))) {}

AnyBuffer SplitArray::rows_of(const Part& part, RowSpan span) const {
  return part.buffer.slice(static_cast<std::size_t>(span.begin - part.held.begin) * row_length,
                           static_cast<std::size_t>(span.size()) * row_length);
}

std::vector<SplitArray::Part> SplitArray::lay_out(const RowCounts& shares) const {
  std::vector<Part> parts(shares.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const RowSpan indices = indices_of(shares, i);
    const RowSpan held = RowSpan{indices.begin - halo, indices.end + halo}.within({0, rows});
    if (indices.size() != 0 && held.size() != 0) parts[i] = {indices.within({0, rows}), held};
  }
  return parts;
}

AnyBuffer SplitArray::buffer_for(const Part& part, Contents contents) const {
  const std::size_t count = static_cast<std::size_t>(part.held.size()) * row_length;
  return group->runtime().buffer(element, count, contents);
}

void SplitArray::move_to(const RowCounts& shares) {
  if (shares == shares_) return;
  if (!placed_) return evacuate_to(shares);
  std::vector<Part> next = lay_out(shares);
  const auto stays = [&](std::size_t i) {
    return next[i].owned == parts_[i].owned && next[i].held == parts_[i].held;
  };
  try {
    for (std::size_t i = 0; i < next.size(); ++i) {
      next[i].buffer = stays(i) ? parts_[i].buffer : buffer_for(next[i], Contents::undefined);
      group->devices[i].place(next[i].buffer);
    }
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    next.clear();
    return evacuate_to(shares);
  }
  for (std::size_t i = 0; i < next.size(); ++i) {
    next[i].halo_is_stale = !stays(i) || parts_[i].halo_is_stale;
    if (stays(i)) continue;
    for (const Part& old : parts_) {
      const RowSpan span = next[i].owned.within(old.owned);
      if (span.size() != 0) rows_of(next[i], span).copy_from(rows_of(old, span));
    }
  }
  parts_ = std::move(next);
  shares_ = shares;
}

void SplitArray::evacuate_to(const RowCounts& shares) {
  std::vector<Part> next = lay_out(shares);
  for (Part& part : next) {
    part.buffer = buffer_for(part, untouched_ ? Contents::zeros : Contents::undefined);
    if (!untouched_) read(part.held, part.buffer.map(Access::write).bytes());
  }
  parts_ = std::move(next);
  shares_ = shares;
  placed_ = false;
}

void SplitArray::place() {
  // From the first attempt on, since a copy would draw a part with no device onto another's.
  placed_ = true;
  for (std::size_t i = 0; i < parts_.size(); ++i) group->devices[i].place(parts_[i].buffer);
}

void SplitArray::refresh_halo(std::size_t device) {
  Part& part = parts_[device];
  if (!part.halo_is_stale) return;
  for (const Part& owner : parts_) {
    const RowSpan span = part.held.within(owner.owned);
    if (&owner != &part && span.size() != 0) rows_of(part, span).copy_from(rows_of(owner, span));
  }
  part.halo_is_stale = false;
}

void SplitArray::note_written() {
  untouched_ = false;
  for (Part& part : parts_) part.halo_is_stale = true;
}

void SplitArray::read(RowSpan span, std::span<std::byte> target) const {
  for (const Part& part : parts_) {
    const RowSpan common = span.within(part.owned);
    if (common.size() == 0) continue;
    const AnyBuffer piece = rows_of(part, common);
    piece.read(target.subspan((common.begin - span.begin) * row_bytes(), piece.size_bytes()));
  }
}

void SplitArray::write(RowSpan span, std::span<const std::byte> source) {
  untouched_ = false;
  // Halos too, which keeps them as fresh as they were.
  for (const Part& part : parts_) {
    const RowSpan common = span.within(part.held);
    if (common.size() == 0) continue;
    const AnyBuffer piece = rows_of(part, common);
    piece.write(source.subspan((common.begin - span.begin) * row_bytes(), piece.size_bytes()));
  }
}

}  // namespace heddle::detail
