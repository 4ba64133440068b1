#include "schedule/plan.hpp"

#include "api/internals.hpp"

namespace heddle::detail {
namespace {

using Extent = Ledger::Extent;
using Kind = Operation::Kind;
using Role = Operation::Use::Role;

constexpr std::string_view transfer_label = "a transfer";

bool is_current(const Extent& extent, Location location) {
  return (extent.current & Ledger::only(location)) != 0;
}

/// The longest start of `range` over which `key` gives one value, and that value.
template <class Key>
auto leading_run(const Ledger& ledger, Range range, const Key& key) {
  const std::span<const Extent> extents = ledger.extents(range);
  const auto value = key(extents.front());
  const auto other =
      std::ranges::find_if(extents, [&](const Extent& extent) { return key(extent) != value; });
  return std::pair(Range{range.begin, other == extents.end() ? range.end : other->range.begin},
                   value);
}

/// A short transfer that a kernel waits for, or that waits for a kernel, shares the kernels' queue
/// and so saves a round trip through the host. Any other runs beside them.
Lane& lane_for(Channel& channel, std::uint64_t size, bool tied_to_kernel) {
  const bool in_line = tied_to_kernel && size <= Channel::small_block;
  return in_line || !channel.transfer ? channel.compute : *channel.transfer;
}

void add_use(Operation& operation, Region region, Role role, Location location) {
  operation.uses.push_back({region.storage->shared_from_this(), region.range, role, location});
  if (operation.staging_pool != nullptr) operation.account = region.storage->account;
}

}  // namespace

Plan::Plan(Scheduler& scheduler, Lane* lane) : scheduler_(scheduler), lock_(scheduler.lock()) {
  scheduler_.throttle(lock_, lane);
}

Plan::~Plan() {
  scheduler_.start_new(std::uncaught_exceptions() > exceptions_);
  scheduler_.run(lock_);
}

void Plan::refuse_if_mapped(Region region, bool writes) {
  if (!region.storage->ledger.mapped_by_this_thread(region.range, writes)) return;
  throw Error(ErrorCode::invalid_argument,
              "the buffer is mapped by this thread; let go of the mapping first");
}

std::pair<Range, Placement> Plan::next_source(const Storage& storage, Range range) {
  range.end = std::min(range.end, range.begin + Channel::large_block);
  auto [run, holders] = leading_run(storage.ledger, range, [](const Extent& extent) {
    return is_current(extent, host_location) ? 0 : extent.current;
  });
  if (holders == 0) return {run, Placement{}};
  const Placement source = storage.holder(holders);
  run.end = std::min(run.end, run.begin + transfer_limit(source));
  return {run, source};
}

void Plan::make_current_on_host(Region region) {
  Storage& storage = *region.storage;
  for (Range rest = region.range; rest.size() != 0;) {
    const auto [run, current] = leading_run(
        storage.ledger, rest, [](const Extent& each) { return is_current(each, host_location); });
    rest.begin = run.end;
    if (current) continue;
    for_each_source({&storage, run}, [&](Range range, const Placement& source) {
      if (const Accelerator& device = source.channel->device; device.lost()) {
        const std::string reason = device.info().id + ": the device has been lost";
        return storage.ledger.write_off(
            range, std::make_shared<Failure>(Failure{ErrorCode::device_lost, reason}));
      }
      const Region piece{&storage, range};
      delivers(add_download(transfer_label, piece, source, storage.host(range)), piece,
               source.location, host_location);
    });
  }
}

void Plan::make_current(Region region, const Placement& placement) {
  if (placement.location == host_location) return make_current_on_host(region);
  enum class Lack { nothing, zeros, data };
  for (Range rest = region.range; rest.size() != 0;) {
    const auto [run, lack] = leading_run(region.storage->ledger, rest, [&](const Extent& extent) {
      if (is_current(extent, placement.location)) return Lack::nothing;
      return extent.zeros ? Lack::zeros : Lack::data;
    });
    rest.begin = run.end;
    if (lack == Lack::zeros) clear({region.storage, run}, placement);
    if (lack == Lack::data) send({region.storage, run}, placement);
  }
}

/// A device fills whole words only. The odd bytes at the ends are sent.
void Plan::clear(Region region, const Placement& target) {
  const Range words{(region.range.begin + 3) / 4 * 4, region.range.end / 4 * 4};
  if (words.begin >= words.end) return send(region, target);
  Operation& fill = add(Kind::device, "clearing a buffer", &target.channel->compute);
  fill.commands.emplace_back(fill_command(target.buffer, words, 0));
  delivers(fill, {region.storage, words}, host_location, target.location);
  send({region.storage, {region.range.begin, words.begin}}, target);
  send({region.storage, {words.end, region.range.end}}, target);
}

void Plan::send(Region region, const Placement& target) {
  for_each_piece(region.range, transfer_limit(target), [&](Range range) {
    const Region piece{region.storage, range};
    make_current_on_host(piece);
    delivers(add_upload(transfer_label, region.storage->host(range), target, range.begin), piece,
             host_location, target.location);
  });
}

Operation& Plan::add(Kind kind, std::string_view label, Lane* lane) {
  return scheduler_.create(kind, label, lane);
}

Operation& Plan::add_host_copy(std::string_view label, HostCopy copy) {
  Operation& operation = add(Kind::host, label);
  operation.host_copy = copy;
  scheduler_.provide_worker_for(operation);
  return operation;
}

std::uint64_t Plan::transfer_limit(const Placement& placement) {
  return placement.channel->uploads.large.block_size();
}

Operation& Plan::add_upload(std::string_view label, std::span<const std::byte> source,
                            const Placement& target, std::uint64_t offset) {
  Channel& channel = *target.channel;
  Operation& upload = add(Kind::upload, label, &lane_for(channel, source.size(), true));
  upload.staging_pool = &channel.uploads.pool_for(source.size());
  upload.host_copy.source = source;
  upload.commands.emplace_back(copy_command(nullptr, 0, target.buffer, offset, source.size()));
  scheduler_.provide_worker_for(upload);
  return upload;
}

Operation& Plan::add_download(std::string_view label, Region region, const Placement& source,
                              std::span<std::byte> target) {
  Channel& channel = *source.channel;
  const bool being_written =
      std::ranges::any_of(region.storage->ledger.extents(region.range),
                          [](const Extent& extent) { return extent.writer.live() != nullptr; });
  Operation& download =
      add(Kind::download, label, &lane_for(channel, target.size(), being_written));
  download.staging_pool = &channel.downloads.pool_for(target.size());
  download.host_copy.target = target;
  download.commands.emplace_back(
      copy_command(source.buffer, region.range.begin, nullptr, 0, target.size()));
  scheduler_.provide_worker_for(download);
  return download;
}

void Plan::reads(Operation& operation, Region region, Location location, Need need) {
  add_use(operation, region, Role::reads, location);
  region.storage->ledger.add_reader(operation, region.range, location, need);
}

void Plan::writes(Operation& operation, Region region, Location location) {
  add_use(operation, region, Role::writes, location);
  region.storage->ledger.add_writer(operation, region.range, location);
}

/// A transfer moves the bytes of a failed writer like any others. Whoever uses them decides whether
/// that matters.
void Plan::delivers(Operation& operation, Region region, Location from, Location to) {
  add_use(operation, region, Role::delivers, to);
  region.storage->ledger.add_reader(operation, region.range, from, Need::order);
  region.storage->ledger.add_delivery(operation, region.range, to);
}

void Plan::include(Operation& part) {
  if (first_part_ == nullptr) {
    first_part_ = &part;
  } else {
    later_parts_.push_back(&part);
  }
}

Event Plan::finish(const std::shared_ptr<Core>& owner) {
  Operation* whole = first_part_;
  if (!later_parts_.empty()) {
    whole = &add(Kind::host, first_part_->label);
    whole->follow(*first_part_, Need::part);
    for (Operation* part : later_parts_) whole->follow(*part, Need::part);
  }
  whole->owner = owner;
  whole->had_event = true;
  whole->events.store(1, std::memory_order_relaxed);
  return Internals::make_event(*whole);
}

}  // namespace heddle::detail
