#include <algorithm>

#include <heddle/conformance/batch.hpp>

namespace heddle::conformance {

heddle_fill& Batch::fill(const Buffer& target, std::uint64_t offset, std::uint64_t size,
                         std::uint32_t pattern) {
  heddle_fill& made = entries_.emplace_back().fill;
  made = {{sizeof made, HEDDLE_COMMAND_FILL}, target.handle, offset, size, pattern};
  commands.push_back(&made.command);
  return made;
}

heddle_copy& Batch::copy(const Buffer& source, std::uint64_t source_offset, const Buffer& target,
                         std::uint64_t target_offset, std::uint64_t size) {
  heddle_copy& made = entries_.emplace_back().copy;
  made = {.command = {sizeof made, HEDDLE_COMMAND_COPY},
          .source = source.handle,
          .source_offset = source_offset,
          .target = target.handle,
          .target_offset = target_offset,
          .size = size};
  commands.push_back(&made.command);
  return made;
}

heddle_dispatch& Batch::dispatch(const Kernel& kernel, std::vector<heddle_slot> slots,
                                 Words scalars, Axes grid) {
  Entry& entry = entries_.emplace_back();
  entry.slots = std::move(slots);
  entry.scalars = std::move(scalars);
  entry.dispatch = {.command = {sizeof(heddle_dispatch), HEDDLE_COMMAND_DISPATCH},
                    .kernel = kernel.handle,
                    .slots = entry.slots.data(),
                    .slot_count = entry.slots.size(),
                    .scalars = {entry.scalars.data(), entry.scalars.size() * sizeof(std::uint32_t)},
                    .group_count = {grid[0], grid[1], grid[2]},
                    .grid = {grid[0], grid[1], grid[2]}};
  commands.push_back(&entry.dispatch.command);
  return entry.dispatch;
}

heddle_indirect_dispatch& Batch::make_indirect(const Buffer& counts, std::uint64_t offset) {
  Entry& entry = entries_.back();
  entry.indirect = {.command = {sizeof entry.indirect, HEDDLE_COMMAND_INDIRECT_DISPATCH},
                    .dispatch = &entry.dispatch,
                    .counts = counts.handle,
                    .counts_offset = offset};
  commands.back() = &entry.indirect.command;
  return entry.indirect;
}

void Batch::erase_commands() {
  for (Entry& entry : entries_) {
    entry.fill = {};
    entry.copy = {};
    entry.dispatch = {};
    entry.indirect = {};
    std::ranges::fill(entry.slots, heddle_slot{});
    std::ranges::fill(entry.scalars, 0U);
  }
  std::ranges::fill(commands, nullptr);
}

}  // namespace heddle::conformance
