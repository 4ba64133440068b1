#include "schedule/launch.hpp"

#include <fmt/core.h>

#include "api/core.hpp"
#include "schedule/dispatches.hpp"
#include "schedule/plan.hpp"

namespace heddle::detail {
namespace {

/// Stand-ins for slices that start where the device cannot bind them, with the copies in and out.
struct Realignment {
  std::vector<DeviceMemory> temporaries;
  std::vector<heddle_copy> before;
  std::vector<heddle_copy> after;
};

/// Copying one of the two back would undo what the kernel wrote through the other.
void refuse_clashing_writers(std::span<const BufferUse> uses, std::uint64_t alignment) {
  for (const BufferUse& a : uses) {
    for (const BufferUse& b : uses) {
      if (a.writes() && b.writes() && a.region.storage == b.region.storage &&
          a.region.range.overlaps(b.region.range) &&
          a.region.range.begin % alignment != b.region.range.begin % alignment) {
        throw Error(ErrorCode::unsupported,
                    fmt::format("two slices that overlap are both written, so they must start a "
                                "multiple of the device's binding alignment, {} bytes, apart",
                                alignment));
      }
    }
  }
}

/// Slices that overlap and are misaligned alike share a temporary, and so still alias.
Realignment realign(const Launch& launch, Channel& channel) {
  const std::uint64_t alignment = channel.device.info().binding_alignment;
  const auto skew = [&](const BufferUse* use) { return use->region.range.begin & (alignment - 1); };
  std::vector<const BufferUse*> misaligned;
  for (const BufferUse& use : launch.buffers) {
    if (skew(&use) != 0) misaligned.push_back(&use);
  }
  if (misaligned.empty()) return {};
  refuse_clashing_writers(launch.buffers, alignment);
  std::ranges::sort(misaligned, {}, [&](const BufferUse* use) {
    return std::tuple(use->region.storage, skew(use), use->region.range.begin);
  });

  Realignment result;
  for (auto first = misaligned.begin(); first != misaligned.end();) {
    Region shared = (*first)->region;
    auto last = first + 1;
    for (; last != misaligned.end() && (*last)->region.storage == shared.storage &&
           skew(*last) == skew(*first) && (*last)->region.range.overlaps(shared.range);
         ++last) {
      shared.range.end = std::max(shared.range.end, (*last)->region.range.end);
    }
    heddle_buffer* original = (*first)->placement.buffer;
    result.temporaries.push_back(channel.scheduler.allocate(channel, shared.range.size()));
    heddle_buffer* temporary = result.temporaries.back().buffer();
    result.before.push_back(
        copy_command(original, shared.range.begin, temporary, 0, shared.range.size()));
    for (; first != last; ++first) {
      const Range range = (*first)->region.range;
      const std::uint64_t offset = range.begin - shared.range.begin;
      launch.slots[(*first)->slot] = {temporary, offset, range.size()};
      if ((*first)->writes()) {
        result.after.push_back(
            copy_command(temporary, offset, original, range.begin, range.size()));
      }
    }
  }
  return result;
}

void charge_transfers_to(const std::shared_ptr<Account>& account, const Launch& launch) {
  for (const BufferUse& use : launch.buffers) use.region.storage->account = account;
}

/// The operation that reads the counts on the host. Its target is set once the launch exists.
Operation& add_counts_reader(Plan& plan, Region counts) {
  plan.make_current_on_host(counts);
  Operation& reader =
      plan.add_host_copy("reading group counts", {{}, counts.storage->host(counts.range)});
  Plan::reads(reader, counts, host_location);
  return reader;
}

void take_counts_from(Operation& reader, Operation& launch) {
  Command& command = launch.commands[launch.launches.front().commands.begin];
  reader.host_copy.target =
      std::as_writable_bytes(std::span(std::get<IndirectCommand>(command).counts));
  launch.awaits_counts = true;
  launch.follow(reader, Need::data);
}

/// A buffer is bound even if a part touches none of it.
void keep_alive(Operation& operation, std::span<const BufferUse> buffers) {
  for (const BufferUse& use : buffers) {
    operation.uses.push_back({use.region.storage->shared_from_this(), Range{},
                              Operation::Use::Role::reads, use.placement.location});
  }
}

}  // namespace

Event plan_launch(const std::shared_ptr<Core>& core, const LaunchTarget& target,
                  const Launch& launch) {
  Channel& channel = target.channel();
  channel.device.refuse_if_lost();
  check_grid(launch.grid, channel.device.info());
  for (BufferUse& use : launch.buffers) {
    use.placement = use.region.storage->place_on(channel);
    launch.slots[use.slot] = {use.placement.buffer, use.region.range.begin,
                              use.region.range.size()};
  }
  const Launch::Part part =
      launch.part.value_or(Launch::Part{{0, 0, 0}, launch.grid, launch.buffers});
  if (launch.part) {
    for (BufferUse& use : part.touched) use.placement = use.region.storage->place_on(channel);
  }
  const bool runs = part.count.x != 0 && part.count.y != 0 && part.count.z != 0;
  Placement counts;
  if (launch.counts && device_reads_counts(channel.device, launch.counts->range)) {
    counts = launch.counts->storage->place_on(channel);
  }
  Realignment realignment = realign(launch, channel);

  Plan plan(core->scheduler(), &channel.compute);
  for (const BufferUse& use : part.touched) Plan::refuse_if_mapped(use.region, use.writes());
  if (launch.counts) Plan::refuse_if_mapped(*launch.counts, false);
  if (launch.account) charge_transfers_to(launch.account, launch);
  for (const BufferUse& use : part.touched) {
    use.region.storage->set_home(channel);
    // A kernel that only writes need not write every element, so it too gets the old ones.
    plan.make_current(use.region, use.placement);
  }
  if (!launch.account) charge_transfers_to(nullptr, launch);
  if (!runs) return {};
  if (counts.buffer != nullptr) plan.make_current(*launch.counts, counts);
  Operation* counts_reader = launch.counts && counts.buffer == nullptr
                                 ? &add_counts_reader(plan, *launch.counts)
                                 : nullptr;

  Operation& operation = plan.add(Operation::Kind::device, target.kernel->label, &channel.compute);
  operation.kernel = target.kernel;
  operation.account = launch.account;
  operation.temporaries = std::move(realignment.temporaries);
  operation.slots.assign(launch.slots.begin(), launch.slots.end());
  operation.bytes.assign(launch.scalars.begin(), launch.scalars.end());
  const heddle_dispatch dispatch =
      dispatch_of(target, operation.slots, operation.bytes, launch.shared_memory_size);
  std::ranges::copy(realignment.before, std::back_inserter(operation.commands));
  if (launch.counts) {
    add_indirect(operation, target, dispatch, counts.buffer, launch.counts->range.begin);
  } else {
    add_dispatches(operation, target, dispatch, launch.grid, part.first, part.count);
  }
  std::ranges::copy(realignment.after, std::back_inserter(operation.commands));

  if (counts_reader != nullptr) take_counts_from(*counts_reader, operation);
  if (counts.buffer != nullptr) Plan::reads(operation, *launch.counts, counts.location);
  for (const BufferUse& use : part.touched) {
    Plan::reads(operation, use.region, use.placement.location,
                use.access == Access::write ? Need::order : Need::data);
  }
  for (const BufferUse& use : part.touched) {
    if (use.writes()) Plan::writes(operation, use.region, use.placement.location);
  }
  if (launch.part) keep_alive(operation, launch.buffers);
  plan.include(operation);
  return plan.finish(core);
}

}  // namespace heddle::detail
