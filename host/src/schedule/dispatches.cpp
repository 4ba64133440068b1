#include "schedule/dispatches.hpp"

#include <fmt/core.h>

#include "schedule/plan.hpp"

namespace heddle::detail {
namespace {

constexpr std::uint64_t part_limit = 1 << 18;

std::uint64_t count_invocations(Dim3 grid, std::uint32_t group_size) {
  return std::uint64_t{grid.x} * grid.y * grid.z * group_size;
}

void append_parts(std::vector<Command>& commands, const heddle_dispatch& dispatch, Dim3 grid,
                  Dim3 first, Dim3 count, Dim3 most) {
  for_each_piece({first.z, first.z + count.z}, most.z, [&](Range z) {
    for_each_piece({first.y, first.y + count.y}, most.y, [&](Range y) {
      for_each_piece({first.x, first.x + count.x}, most.x, [&](Range x) {
        auto& part = std::get<heddle_dispatch>(commands.emplace_back(dispatch));
        const std::array ranges{x, y, z};
        const std::array whole{grid.x, grid.y, grid.z};
        for (std::size_t axis = 0; axis < 3; ++axis) {
          part.first_group[axis] = static_cast<std::uint32_t>(ranges[axis].begin);
          part.group_count[axis] = static_cast<std::uint32_t>(ranges[axis].size());
          part.grid[axis] = whole[axis];
        }
      });
    });
  });
}

/// Gives the dispatch a reporter, if its kernel has any use for one.
std::unique_ptr<Witness> attach_witness(const LaunchTarget& target, heddle_dispatch& dispatch) {
  if (!target.kernel->reporting) return nullptr;
  auto witness = std::make_unique<Witness>(*target.kernel->reporting);
  dispatch.reporter = witness->reporter();
  return witness;
}

}  // namespace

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

bool device_reads_counts(const Accelerator& device, Range counts) {
  return device.takes_indirect_dispatch() && counts.begin % sizeof(std::uint32_t) == 0;
}

heddle_dispatch dispatch_of(const LaunchTarget& target, std::span<const heddle_slot> slots,
                            std::span<const std::byte> scalars, std::uint32_t shared_memory_size) {
  return {.command = {sizeof(heddle_dispatch), HEDDLE_COMMAND_DISPATCH},
          .kernel = target.kernel->handle.get(),
          .slots = slots.data(),
          .slot_count = slots.size(),
          .scalars = {scalars.data(), scalars.size()},
          .dynamic_shared_memory_size = shared_memory_size};
}

void add_dispatches(Operation& operation, const LaunchTarget& target, heddle_dispatch dispatch,
                    Dim3 grid, Dim3 first, Dim3 count) {
  auto witness = attach_witness(target, dispatch);
  const std::size_t earlier = operation.commands.size();
  append_parts(operation.commands, dispatch, grid, first, count,
               operation.lane->device().info().max_group_count);
  operation.launches.push_back(
      {.label = target.kernel->label,
       .meter = target.meter,
       .commands = {earlier, operation.commands.size()},
       .group_size = target.group_size,
       .record = {.invocations = count_invocations(count, target.group_size)},
       .witness = std::move(witness)});
}

void add_indirect(Operation& operation, const LaunchTarget& target, heddle_dispatch dispatch,
                  heddle_buffer* counts, std::uint64_t offset) {
  auto witness = attach_witness(target, dispatch);
  const std::size_t first = operation.commands.size();
  operation.commands.emplace_back(IndirectCommand{
      .call = {.command = {sizeof(heddle_indirect_dispatch), HEDDLE_COMMAND_INDIRECT_DISPATCH},
               .counts = counts,
               .counts_offset = offset},
      .dispatch = dispatch});
  operation.launches.push_back({.label = target.kernel->label,
                                .meter = target.meter,
                                .commands = {first, first + 1},
                                .group_size = target.group_size,
                                .witness = std::move(witness)});
}

void expand_indirect(Operation& operation) {
  Operation::LaunchTally& launch = operation.launches.front();
  std::vector<Command>& commands = operation.commands;
  const auto place = static_cast<std::ptrdiff_t>(launch.commands.begin);
  const auto indirect = std::get<IndirectCommand>(commands[launch.commands.begin]);
  const Dim3 grid{indirect.counts[0], indirect.counts[1], indirect.counts[2]};
  launch.record.invocations = count_invocations(grid, launch.group_size);
  if (std::ranges::count(indirect.counts, 0U) != 0) return commands.clear();

  const DeviceInfo& device = operation.lane->device().info();
  check_grid(grid, device);
  commands.erase(commands.begin() + place);
  const std::size_t others = commands.size();
  append_parts(commands, indirect.dispatch, grid, {0, 0, 0}, grid, device.max_group_count);
  launch.commands.end = launch.commands.begin + (commands.size() - others);
  std::rotate(commands.begin() + place, commands.begin() + static_cast<std::ptrdiff_t>(others),
              commands.end());
}

}  // namespace heddle::detail
