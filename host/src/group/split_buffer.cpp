#include <fmt/core.h>

#include "group.hpp"

namespace heddle {
namespace {

using namespace detail;

RowSpan rows_filled(const SplitArray& array, std::size_t bytes, std::size_t first) {
  const std::size_t count = bytes / std::max<std::size_t>(array.row_bytes(), 1);
  const std::size_t rows = array.extents.front();
  if (count * array.row_bytes() != bytes || first > rows || count > rows - first) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} bytes from row {} are not whole rows of a split buffer that has {} "
                            "rows of {} bytes",
                            bytes, first, rows, array.row_bytes()));
  }
  return {static_cast<std::int64_t>(first), static_cast<std::int64_t>(first + count)};
}

/// `Wrapping` is the type in which a sum or product of `T` wraps round.
template <class T, class Wrapping = T>
Scalar combine_as(Scalar left, Scalar right, Combiner combiner) {
  const T a = left.as<T>();
  const T b = right.as<T>();
  switch (combiner) {
    case sum: return static_cast<T>(static_cast<Wrapping>(a) + static_cast<Wrapping>(b));
    case product: return static_cast<T>(static_cast<Wrapping>(a) * static_cast<Wrapping>(b));
    case minimum: return std::min(a, b);
    default: return std::max(a, b);
  }
}

Scalar combine_results(Scalar a, Scalar b, Combiner combiner) {
  switch (a.type()) {
    case ScalarType::int32: return combine_as<std::int32_t, std::uint32_t>(a, b, combiner);
    case ScalarType::uint32: return combine_as<std::uint32_t>(a, b, combiner);
    case ScalarType::int64: return combine_as<std::int64_t, std::uint64_t>(a, b, combiner);
    case ScalarType::uint64: return combine_as<std::uint64_t>(a, b, combiner);
    case ScalarType::float32: return combine_as<float>(a, b, combiner);
    default: return combine_as<double>(a, b, combiner);
  }
}

/// Gives buffers of one element each, in the order of the rows.
std::vector<AnyBuffer> start_reductions(SplitArray& array, Combiner combiner) {
  Group& group = *array.group;
  const auto held = group.lock_for_work();
  group.arrange(std::array{&array}, array.shares());
  std::vector<AnyBuffer> results;
  for (std::size_t i = 0; i < group.devices.size(); ++i) {
    const SplitArray::Part& part = array.parts()[i];
    if (part.owned.size() == 0) continue;
    const AnyBuffer owned = array.rows_of(part, part.owned);
    // A misaligned start would have the whole share copied, so the first few elements go apart.
    const std::size_t alignment = group.devices[i].info().binding_alignment;
    const std::size_t skew = (part.owned.begin - part.held.begin) * array.row_bytes() % alignment;
    const std::size_t head =
        std::min((alignment - skew) % alignment / array.element.size, owned.size());
    for (const AnyBuffer& piece : {owned.slice(0, head), owned.slice(head, owned.size() - head)}) {
      if (piece.size() == 0) continue;
      results.push_back(group.runtime().buffer(array.element, 1, Contents::undefined));
      detail::reduce(group.devices[i], piece, results.back(), combiner);
    }
  }
  return results;
}

}  // namespace

AnySplitBuffer::AnySplitBuffer(const DeviceGroup& group, ElementType element,
                               std::span<const std::size_t> extents, Halo halo)
    : state_(std::make_shared<SplitArray>(GroupAccess::of(group), element, extents, halo)) {
  const auto held = state_->group->lock_for_work();
  state_->group->adopt(state_);
}

std::span<const std::size_t> AnySplitBuffer::extents() const noexcept { return state_->extents; }

std::size_t AnySplitBuffer::size() const noexcept {
  return state_->extents.front() * state_->row_length;
}

void AnySplitBuffer::read(std::span<std::byte> target, std::size_t first_row) const {
  const auto held = state_->group->lock_for_work();
  state_->read(rows_filled(*state_, target.size(), first_row), target);
}

void AnySplitBuffer::write(std::span<const std::byte> source, std::size_t first_row) const {
  const auto held = state_->group->lock_for_work();
  state_->write(rows_filled(*state_, source.size(), first_row), source);
}

Scalar AnySplitBuffer::reduce(Combiner combiner) const {
  const auto [size, type] = state_->element;
  if (type == ScalarType::none || type == ScalarType::boolean || size < 4 ||
      size != size_of(type)) {
    throw Error(ErrorCode::invalid_argument, "reduce takes numbers of 32 or 64 bits");
  }
  Scalar total = identity_of(combiner, type);
  for (const AnyBuffer& result : start_reductions(*state_, combiner)) {
    std::array<std::byte, sizeof(std::uint64_t)> bits{};
    result.read(std::span(bits).first(size));
    total = combine_results(total, Scalar::load(type, bits.data()), combiner);
  }
  return total;
}

}  // namespace heddle
