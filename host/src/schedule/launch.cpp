#include "schedule/launch.hpp"

#include <fmt/core.h>

#include "api/core.hpp"
#include "schedule/plan.hpp"

namespace heddle::detail {
namespace {

constexpr std::uint64_t part_limit = 1 << 18;

/// Stand-ins for slices that start where the device cannot bind them, with the copies in and out.
struct Realignment {
  std::vector<DeviceBuffer> temporaries;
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
Realignment realign(const Launch& launch, Accelerator& device) {
  const std::uint64_t alignment = device.info().binding_alignment;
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
    result.temporaries.push_back(device.create_buffer(shared.range.size(), HEDDLE_MEMORY_DEVICE));
    heddle_buffer* temporary = result.temporaries.back().handle.get();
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

void check_grid(Dim3 grid, const DeviceInfo& device) {
  const Dim3 most = device.max_group_count;
  if (grid.x <= most.x && grid.y <= most.y && grid.z <= most.z) return;
  const auto parts = [](std::uint32_t count, std::uint32_t limit) {
    return std::min<std::uint64_t>((count - 1) / limit, part_limit) + 1;
  };
  const bool can_split = device.has(Feature::partial_dispatch);
  if (can_split &&
      parts(grid.x, most.x) * parts(grid.y, most.y) * parts(grid.z, most.z) <= part_limit) {
    return;
  }
  throw Error(ErrorCode::limit_exceeded,
              fmt::format("a grid of {} x {} x {} workgroups passes the device's limit of {} x {} "
                          "x {}, and {}",
                          grid.x, grid.y, grid.z, most.x, most.y, most.z,
                          can_split ? fmt::format("would run in more than {} parts", part_limit)
                                    : "the device lacks partial_dispatch"));
}

void add_dispatches(Operation& operation, const DeviceKernel& kernel, const Launch& launch) {
  operation.slots.assign(launch.slots.begin(), launch.slots.end());
  operation.bytes.assign(launch.scalars.begin(), launch.scalars.end());
  const Dim3 grid = launch.grid;
  const Dim3 most = kernel.channel->device.info().max_group_count;
  const auto narrow = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
  for_each_piece({0, grid.z}, most.z, [&](Range z) {
    for_each_piece({0, grid.y}, most.y, [&](Range y) {
      for_each_piece({0, grid.x}, most.x, [&](Range x) {
        operation.commands.emplace_back(
            heddle_dispatch{.command = {sizeof(heddle_dispatch), HEDDLE_COMMAND_DISPATCH},
                            .kernel = kernel.handle.get(),
                            .slots = operation.slots.data(),
                            .slot_count = operation.slots.size(),
                            .scalars = {operation.bytes.data(), operation.bytes.size()},
                            .first_group = {narrow(x.begin), narrow(y.begin), narrow(z.begin)},
                            .group_count = {narrow(x.size()), narrow(y.size()), narrow(z.size())},
                            .grid = {grid.x, grid.y, grid.z},
                            .dynamic_shared_memory_size = launch.shared_memory_size});
      });
    });
  });
}

}  // namespace

Event plan_launch(const std::shared_ptr<Core>& core,
                  const std::shared_ptr<const DeviceKernel>& kernel, const Launch& launch) {
  Channel& channel = *kernel->channel;
  channel.device.refuse_if_lost();
  check_grid(launch.grid, channel.device.info());
  for (BufferUse& use : launch.buffers) {
    use.placement = use.region.storage->move_to(channel);
    launch.slots[use.slot] = {use.placement.buffer, use.region.range.begin,
                              use.region.range.size()};
  }
  Realignment realignment = realign(launch, channel.device);

  Plan plan(core->scheduler(), &channel.compute);
  for (const BufferUse& use : launch.buffers) Plan::refuse_if_mapped(use.region, use.writes());
  // A kernel that only writes need not write every element, so it too gets the old ones.
  for (const BufferUse& use : launch.buffers) plan.make_current(use.region, use.placement);

  Operation& operation = plan.add(Operation::Kind::device, kernel->label, &channel.compute);
  operation.kernel = kernel;
  operation.temporaries = std::move(realignment.temporaries);
  std::ranges::copy(realignment.before, std::back_inserter(operation.commands));
  add_dispatches(operation, *kernel, launch);
  std::ranges::copy(realignment.after, std::back_inserter(operation.commands));
  for (const BufferUse& use : launch.buffers) {
    Plan::reads(operation, use.region, use.placement.location,
                use.access == Access::write ? Need::order : Need::data);
  }
  for (const BufferUse& use : launch.buffers) {
    if (use.writes()) Plan::writes(operation, use.region, use.placement.location);
  }
  plan.include(operation);
  return plan.finish(core);
}

}  // namespace heddle::detail
