#include "schedule/ledger.hpp"

namespace heddle::detail {
namespace {

/// Whether the extent has been written by work planned after that with this serial number. Such
/// work follows it, so while that is live a retired writer must be an earlier one.
bool written_since(const Ledger::Extent& extent, std::uint64_t serial) {
  return extent.writer.serial > serial && extent.writer.live() != nullptr;
}

bool alike(const Ledger::Extent& a, const Ledger::Extent& b) {
  return a.current == b.current && a.zeros == b.zeros && a.poison == b.poison &&
         a.writer.live() == b.writer.live();
}

}  // namespace

Ledger::Ledger(std::uint64_t size, Locations current, bool zeros)
    : extents_(1, Extent{.range = {0, size}, .current = current, .zeros = zeros}) {}

std::span<const Ledger::Extent> Ledger::extents(Range range) const {
  const auto first = std::ranges::partition_point(
      extents_, [&](const Extent& extent) { return extent.range.end <= range.begin; });
  const auto last = std::partition_point(
      first, extents_.end(), [&](const Extent& extent) { return extent.range.begin < range.end; });
  return {first, last};
}

void Ledger::append(std::vector<Entry>& entries, const Entry& entry) {
  if (entries.size() == entries.capacity()) {
    std::erase_if(entries, [](const Entry& each) { return each.operation.live() == nullptr; });
    // Room for as many again, so that the sweeps cost a constant for each entry.
    entries.reserve(2 * entries.size());
  }
  entries.push_back(entry);
}

void Ledger::add_reader(Operation& operation, Range range, Location location, Need need) {
  std::erase_if(deliveries_, [](const Entry& each) { return each.operation.live() == nullptr; });
  for (const Extent& extent : extents(range)) {
    if (Operation* writer = extent.writer.live()) operation.follow(*writer, need);
    if (extent.poison && need != Need::order && !operation.failure) {
      operation.failure = operation.follow_failure(extent.poison, need);
    }
  }
  for (const Entry& delivery : deliveries_) {
    if (delivery.location != location || !delivery.range.overlaps(range)) continue;
    const auto overwritten = [&](const Extent& extent) {
      return written_since(extent, delivery.operation.serial);
    };
    if (!std::ranges::all_of(extents(delivery.range.within(range)), overwritten)) {
      operation.follow(*delivery.operation.operation, Need::data);
    }
  }
  append(readers_, {operation.ref(), range});
}

void Ledger::add_delivery(Operation& operation, Range range, Location location) {
  append(deliveries_, {operation.ref(), range, location});
  for (Extent& extent : isolate(range)) extent.current |= only(location);
}

void Ledger::write_off(Range range, const std::shared_ptr<Failure>& failure) {
  for (Extent& extent : isolate(range)) {
    extent.current = only(host_location);
    if (!extent.poison) extent.poison = failure;
  }
}

void Ledger::follow_all(Operation& operation, Range range) {
  for (const Extent& extent : extents(range)) {
    if (Operation* writer = extent.writer.live()) operation.follow(*writer, Need::order);
  }
  for (const Entry& entry : readers_) {
    Operation* reader = entry.range.overlaps(range) ? entry.operation.live() : nullptr;
    if (reader != nullptr) operation.follow(*reader, Need::order);
  }
}

void Ledger::add_writer(Operation& operation, Range range, Location location) {
  follow_all(operation, range);
  // Later writers follow these through this one.
  const auto superseded = [&](const Entry& entry) {
    return range.covers(entry.range) || entry.operation.live() == nullptr;
  };
  std::erase_if(readers_, superseded);
  std::erase_if(deliveries_, superseded);

  const std::span<Extent> replaced = isolate(range);
  replaced.front() = {.range = range, .current = only(location), .writer = operation.ref()};
  const auto first = extents_.begin() + (replaced.data() - extents_.data());
  extents_.erase(first + 1, first + std::ssize(replaced));
}

void Ledger::add_mapping(Operation& mapping, Range range, bool writes) {
  append(mappings_, {.operation = mapping.ref(), .range = range, .writes = writes});
}

bool Ledger::mapped_by_this_thread(Range range, bool writes) const {
  return std::ranges::any_of(mappings_, [&](const Entry& entry) {
    const Operation* mapping = entry.operation.live();
    return mapping != nullptr && (writes || entry.writes) && entry.range.overlaps(range) &&
           !mapping->mapping_closed && mapping->mapping_thread == std::this_thread::get_id();
  });
}

void Ledger::undo(const Operation& operation, const Operation::Use& use) {
  using Role = Operation::Use::Role;
  if (use.role == Role::reads) return;
  for (Extent& extent : isolate(use.range)) {
    if (use.role == Role::writes) {
      if (extent.writer.live() == &operation) extent.poison = operation.failure;
    } else if (!written_since(extent, operation.serial)) {
      extent.current &= ~only(use.location);
    }
  }
}

/// Gives the index of the extent that then starts at `offset`.
std::size_t Ledger::split_at(std::uint64_t offset) {
  const auto found = std::ranges::partition_point(
      extents_, [&](const Extent& extent) { return extent.range.end <= offset; });
  const auto index = static_cast<std::size_t>(found - extents_.begin());
  if (found == extents_.end() || found->range.begin == offset) return index;
  extents_.insert(found, Extent(*found));
  extents_[index].range.end = offset;
  extents_[index + 1].range.begin = offset;
  return index + 1;
}

/// Gives extents that make up exactly the range.
std::span<Ledger::Extent> Ledger::isolate(Range range) {
  if (extents_.size() > merge_threshold_) merge_extents();
  const std::size_t first = split_at(range.begin);
  const std::size_t last = split_at(range.end);
  return std::span(extents_).subspan(first, last - first);
}

void Ledger::merge_extents() {
  std::size_t kept = 0;
  for (std::size_t i = 1; i < extents_.size(); ++i) {
    if (alike(extents_[kept], extents_[i])) {
      extents_[kept].range.end = extents_[i].range.end;
    } else if (++kept != i) {
      extents_[kept] = std::move(extents_[i]);
    }
  }
  extents_.resize(kept + 1);
  merge_threshold_ = 2 * extents_.size() + 2;
}

}  // namespace heddle::detail
