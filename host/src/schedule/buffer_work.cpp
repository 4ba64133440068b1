#include "schedule/buffer_work.hpp"

#include <numeric>

#include "api/core.hpp"
#include "schedule/plan.hpp"

namespace heddle::detail {
namespace {

using Kind = Operation::Kind;

constexpr std::string_view read_label = "reading a buffer";
constexpr std::string_view write_label = "writing a buffer";
constexpr std::string_view fill_label = "filling a buffer";
constexpr std::string_view copy_label = "copying a buffer";

Lane* lane_of(const std::optional<Placement>& placement) {
  return placement ? &placement->channel->compute : nullptr;
}

/// The bytes of `whole`, which stands for all of `region`, that stand for `piece`.
template <class Byte>
std::span<Byte> part_of(std::span<Byte> whole, Region region, Range piece) {
  return whole.subspan(piece.begin - region.range.begin, piece.size());
}

/// Has an operation read its own copy of its source.
void take_snapshot(Operation& operation) {
  operation.bytes.assign(operation.host_copy.source.begin(), operation.host_copy.source.end());
  operation.host_copy.source = operation.bytes;
}

/// `device` is null for the host's memory.
void add_write(Plan& plan, std::string_view label, Region region, const Placement* device,
               std::span<const std::byte> source, bool snapshot) {
  const std::uint64_t limit = device ? Plan::transfer_limit(*device) : Channel::large_block;
  for_each_piece(region.range, limit, [&](Range piece) {
    const auto bytes = part_of(source, region, piece);
    Operation& write = device ? plan.add_upload(label, bytes, *device, piece.begin)
                              : plan.add_host_copy(label, {region.storage->host(piece), bytes});
    if (snapshot) take_snapshot(write);
    Plan::writes(write, {region.storage, piece}, device ? device->location : host_location);
    plan.include(write);
  });
}

/// Sends the pattern once, and doubles it on the device.
void add_doubling_fill(Plan& plan, Region region, const Placement& device,
                       std::span<const std::byte> pattern) {
  const Range all = region.range;
  const Region first{region.storage, {all.begin, all.begin + pattern.size()}};
  add_write(plan, fill_label, first, &device, pattern, true);
  if (pattern.size() == all.size()) return;
  Operation& doubling = plan.add(Kind::device, fill_label, &device.channel->compute);
  for (std::uint64_t done = pattern.size(); done < all.size(); done *= 2) {
    doubling.commands.emplace_back(copy_command(device.buffer, all.begin, device.buffer,
                                                all.begin + done,
                                                std::min(done, all.size() - done)));
  }
  Plan::reads(doubling, first, device.location);
  Plan::writes(doubling, {region.storage, {first.range.end, all.end}}, device.location);
  plan.include(doubling);
}

/// The device for a copy: where the source lives, or else the target, if both fit there.
Channel* channel_for_copy(const Storage& source, const Storage& target) {
  for (const Storage* storage : {&source, &target}) {
    const std::optional<Placement> home = storage->home();
    if (home &&
        std::max(source.size(), target.size()) <= home->channel->device.info().max_buffer_size) {
      return home->channel;
    }
  }
  return nullptr;
}

Event plan_device_copy(const CorePointer& core, Region source, Region target, Channel& channel) {
  const std::uint64_t size = source.range.size();
  Placement from;
  Placement to;
  DeviceMemory between;
  concerning(channel.device.info().id, [&] {
    from = source.storage->place_on(channel);
    to = target.storage->place_on(channel);
    if (source.storage == target.storage && source.range.overlaps(target.range)) {
      between = channel.scheduler.allocate(channel, size);
    }
  });

  Plan plan(core->scheduler(), &channel.compute);
  Plan::refuse_if_mapped(source, false);
  Plan::refuse_if_mapped(target, true);
  target.storage->set_home(channel);
  plan.make_current(source, from);
  Operation& copy = plan.add(Kind::device, copy_label, &channel.compute);
  if (heddle_buffer* temporary = between.buffer()) {
    copy.commands = {copy_command(from.buffer, source.range.begin, temporary, 0, size),
                     copy_command(temporary, 0, to.buffer, target.range.begin, size)};
    copy.temporaries.push_back(std::move(between));
  } else {
    copy.commands = {
        copy_command(from.buffer, source.range.begin, to.buffer, target.range.begin, size)};
  }
  Plan::reads(copy, source, from.location);
  Plan::writes(copy, target, to.location);
  plan.include(copy);
  return plan.finish(core);
}

/// A copy to a buffer that lives on another device gives neither any memory on the other's.
Event plan_crossing(const CorePointer& core, Region source, Region target, const Placement& home) {
  if (source.storage->has_memory_on(*home.channel)) {
    return plan_device_copy(core, source, target, *home.channel);
  }
  Plan plan(core->scheduler(), &home.channel->compute);
  Plan::refuse_if_mapped(source, false);
  Plan::refuse_if_mapped(target, true);
  const auto counterpart = [&](Range range) {
    const std::uint64_t begin = range.begin - source.range.begin + target.range.begin;
    return Range{begin, begin + range.size()};
  };
  const auto declare = [&](Operation& copy, Range range, Location from) {
    Plan::reads(copy, {source.storage, range}, from);
    Plan::writes(copy, {target.storage, counterpart(range)}, home.location);
    plan.include(copy);
  };
  if (home.location == host_location) {
    Plan::for_each_source(source, [&](Range range, const Placement& from) {
      const std::span<std::byte> bytes = target.storage->host(counterpart(range));
      declare(from.channel != nullptr
                  ? plan.add_download(copy_label, {source.storage, range}, from, bytes)
                  : plan.add_host_copy(copy_label, {bytes, source.storage->host(range)}),
              range, from.location);
    });
  } else {
    for_each_piece(source.range, Plan::transfer_limit(home), [&](Range range) {
      plan.make_current_on_host({source.storage, range});
      declare(
          plan.add_upload(copy_label, source.storage->host(range), home, counterpart(range).begin),
          range, host_location);
    });
  }
  return plan.finish(core);
}

}  // namespace

std::optional<std::uint32_t> fill_word(Range range, std::span<const std::byte> pattern) {
  std::array<std::byte, 4> word{};
  if (range.begin % word.size() != 0 || range.end % word.size() != 0) return std::nullopt;
  for (std::size_t i = 0; i < std::lcm(pattern.size(), word.size()); ++i) {
    if (i < word.size()) word[i] = pattern[i % pattern.size()];
    if (word[i % word.size()] != pattern[i % pattern.size()]) return std::nullopt;
  }
  return std::bit_cast<std::uint32_t>(word);
}

Event plan_read(const CorePointer& core, Region region, std::span<std::byte> target) {
  Plan plan(core->scheduler(), nullptr);
  Plan::refuse_if_mapped(region, false);
  // From a device the bytes go straight to the target, and the host needs no copy of its own.
  Plan::for_each_source(region, [&](Range range, const Placement& source) {
    const Region piece{region.storage, range};
    const std::span<std::byte> bytes = part_of(target, region, range);
    Operation& read = source.channel != nullptr
                          ? plan.add_download(read_label, piece, source, bytes)
                          : plan.add_host_copy(read_label, {bytes, region.storage->host(range)});
    Plan::reads(read, piece, source.location);
    plan.include(read);
  });
  return plan.finish(core);
}

Event plan_write(const CorePointer& core, Region region, std::span<const std::byte> source,
                 bool snapshot) {
  const std::optional<Placement> home = region.storage->home();
  Plan plan(core->scheduler(), lane_of(home));
  Plan::refuse_if_mapped(region, true);
  const bool on_device = home && home->location != host_location;
  add_write(plan, write_label, region, on_device ? &*home : nullptr, source, snapshot);
  return plan.finish(core);
}

Event plan_fill(const CorePointer& core, Region region, std::span<const std::byte> pattern) {
  const std::optional<Placement> home = region.storage->home();
  const std::optional<std::uint32_t> word = fill_word(region.range, pattern);
  Plan plan(core->scheduler(), lane_of(home));
  Plan::refuse_if_mapped(region, true);
  if (home && word) {
    Operation& fill = plan.add(Kind::device, fill_label, lane_of(home));
    fill.commands.emplace_back(fill_command(home->buffer, region.range, *word));
    Plan::writes(fill, region, home->location);
    plan.include(fill);
  } else if (home && home->location != host_location) {
    add_doubling_fill(plan, region, *home, pattern);
  } else {
    Operation& fill = plan.add_host_copy(fill_label, {region.storage->host(region.range), pattern});
    take_snapshot(fill);
    Plan::writes(fill, region, host_location);
    plan.include(fill);
  }
  return plan.finish(core);
}

Event plan_copy(const CorePointer& core, Region source, Region target) {
  const std::optional<Placement> from = source.storage->home();
  const std::optional<Placement> to = target.storage->home();
  if (from && to && from->channel != to->channel) return plan_crossing(core, source, target, *to);
  if (Channel* channel = channel_for_copy(*source.storage, *target.storage)) {
    return plan_device_copy(core, source, target, *channel);
  }
  const HostCopy bytes{target.storage->host(target.range), source.storage->host(source.range)};
  Plan plan(core->scheduler(), nullptr);
  Plan::refuse_if_mapped(source, false);
  Plan::refuse_if_mapped(target, true);
  plan.make_current_on_host(source);
  Operation& copy = plan.add_host_copy(copy_label, bytes);
  Plan::reads(copy, source, host_location);
  Plan::writes(copy, target, host_location);
  plan.include(copy);
  return plan.finish(core);
}

Event plan_mapping(const CorePointer& core, Region region, bool writes, Need need) {
  Plan plan(core->scheduler(), nullptr);
  Plan::refuse_if_mapped(region, writes);
  plan.make_current_on_host(region);
  Operation& mapping = plan.add(Kind::mapping, "mapping a buffer");
  mapping.mapping_thread = std::this_thread::get_id();
  region.storage->ledger.add_mapping(mapping, region.range, writes);
  Plan::reads(mapping, region, host_location, need);
  if (writes) Plan::writes(mapping, region, host_location);
  plan.include(mapping);
  return plan.finish(core);
}

Event plan_sync(const CorePointer& core, Region region, Need need) {
  Plan plan(core->scheduler(), nullptr);
  Plan::refuse_if_mapped(region, true);
  plan.make_current_on_host(region);
  Operation& sync = plan.add(Kind::host, "synchronising a buffer");
  Plan::reads(sync, region, host_location, need);
  region.storage->ledger.follow_all(sync, region.range);
  plan.include(sync);
  return plan.finish(core);
}

}  // namespace heddle::detail
