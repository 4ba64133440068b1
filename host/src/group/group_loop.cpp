// One `parallel_for` over a group. Each device runs its own indices on windows onto its own parts.
#include <fmt/core.h>

#include "group.hpp"

namespace heddle::detail {
namespace {

class SplitLoop {
 public:
  SplitLoop(Group& group, const LoopCall& call, std::span<const AnySplitBuffer* const> splits)
      : group_(group), call_(call) {
    for (std::size_t i = 0; i < call.parameters.size(); ++i) {
      if (call.parameters[i].rank == 0) continue;
      SplitArray* array = splits[i] != nullptr ? &GroupAccess::of(*splits[i]) : nullptr;
      buffers_.push_back({i, array});
      if (array == nullptr) continue;
      if (array->group.get() != &group) refuse(i, "is split over another group");
      arrays_.push_back(array);
    }
  }

  Event run() {
    const auto held = group_.lock_for_work();
    const Range outer = call_.ranges.front();
    bool empty = false;
    for (const Range range : call_.ranges) empty |= length_of(range) == 0;
    std::vector<std::int64_t> lengths;
    for (const SplitArray* array : arrays_) lengths.push_back(array->rows);
    if (!empty && !lengths.empty()) require_within(outer, std::ranges::max(lengths));

    const auto kernel = reinterpret_cast<std::uintptr_t>(&call_.history);
    GroupLaunch launch = lengths.empty() ? group_.begin_on_grid(empty ? 0 : outer.end, kernel)
                                         : group_.begin_on_arrays(lengths, kernel);
    group_.arrange(arrays_, launch.shares);
    std::vector<std::pair<std::size_t, PreparedLoop>> parts;
    for (std::size_t i = 0; i < group_.devices.size(); ++i) {
      // An empty loop is still checked, on every device that has a share.
      const RowSpan indices =
          empty ? RowSpan{} : indices_of(launch.shares, i).within({outer.begin, outer.end});
      launch.rows[i] = indices.size();
      if ((empty ? launch.shares[i] : indices.size()) == 0) continue;
      parts.emplace_back(i, prepare(i, indices));
    }
    const std::vector<Binding>& bindings = parts.front().second.kernel.parameters().bindings;
    refuse_unsplit_writes(bindings);
    if (empty) return {};
    // The first part's own launch checks it before anything has run.
    for (const auto& [device, part] : std::span(parts).subspan(1)) rehearse(device, part);

    // Every halo is fetched before any part runs, so that no part waits for another.
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const Access access = bindings[i].access;
      if (buffers_[i].array == nullptr || access == Access::none || access == Access::write) {
        continue;
      }
      for (const auto& [device, part] : parts) buffers_[i].array->refresh_halo(device);
    }
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      if (may_write(bindings[i])) buffers_[i].array->note_written();
    }
    for (const auto& [device, part] : parts) {
      launch.events[device] = part.kernel.launch(part.grid, part.arguments);
    }
    return group_.finish(std::move(launch));
  }

 private:
  /// One for each of the kernel's first bindings.
  struct BufferParameter {
    std::size_t position;
    /// Null for a buffer that is read whole.
    SplitArray* array;
  };

  [[noreturn]] void refuse(std::size_t position, std::string_view reason) const {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("kernel '{}': argument {} after the ranges {}", call_.loop.name(),
                            position + 1, reason));
  }

  /// A range over a matrix's elements would otherwise give devices rows that they do not hold.
  void require_within(Range range, std::int64_t rows) const {
    if (range.begin >= 0 && range.end <= rows) return;
    throw Error(ErrorCode::invalid_argument,
                fmt::format("kernel '{}': the range from {} to {} is not within the {} rows of its "
                            "split buffers",
                            call_.loop.name(), range.begin, range.end, rows));
  }

  void refuse_unsplit_writes(std::span<const Binding> bindings) const {
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      if (buffers_[i].array != nullptr || !may_write(bindings[i])) continue;
      refuse(buffers_[i].position, "is written and has no declared split; make it a SplitBuffer");
    }
  }

  /// Throws what the launch would for a wrong argument or for lack of memory.
  void rehearse(std::size_t device, const PreparedLoop& part) const {
    part.kernel.launch(threads(0), part.arguments);
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      if (part.kernel.parameters().bindings[i].access == Access::none) continue;
      group_.devices[device].place(*part.arguments[i].value.buffer());
    }
  }

  [[nodiscard]] PreparedLoop prepare(std::size_t device, RowSpan indices) const {
    std::vector<Range> ranges(call_.ranges.begin(), call_.ranges.end());
    ranges.front() = {indices.begin, indices.end};
    std::vector<LoopParameter> parameters(call_.parameters.begin(), call_.parameters.end());
    for (const auto& [position, array] : buffers_) {
      if (array == nullptr) continue;
      const SplitArray::Part& part = array->parts()[device];
      parameters[position].value = part.buffer.as({});
      parameters[position].size = part.buffer.size();
      parameters[position].first_row = static_cast<std::size_t>(part.held.begin);
    }
    LoopCall own = call_;
    own.ranges = ranges;
    own.parameters = parameters;
    return own.prepare(group_.devices[device]);
  }

  Group& group_;
  const LoopCall& call_;
  std::vector<BufferParameter> buffers_;
  std::vector<SplitArray*> arrays_;
};

}  // namespace

Event run_on_group(const DeviceGroup& group, const LoopCall& call,
                   std::span<const AnySplitBuffer* const> splits) {
  return SplitLoop(*GroupAccess::of(group), call, splits).run();
}

}  // namespace heddle::detail
