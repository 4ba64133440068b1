#include "graph/replay.hpp"

#include "api/core.hpp"
#include "graph/recorder.hpp"
#include "schedule/buffer_work.hpp"
#include "schedule/dispatches.hpp"
#include "schedule/plan.hpp"
#include "schedule/tasks.hpp"

namespace heddle::detail {
namespace {

/// So many of a graph's commands weigh as much as one call in a lane's backlog.
constexpr std::size_t commands_per_call = 16;

class Replay {
 public:
  Replay(const std::shared_ptr<Core>& core, const std::shared_ptr<const Recording>& recording,
         const ReplayValues& values, std::pmr::memory_resource& memory)
      : core_(core),
        recording_(recording),
        values_(values),
        placements_(values.regions.size(), &memory),
        events_(&memory) {}

  Event run() {
    const bool nested = Recorder::of(*core_) != nullptr;
    if (!nested) refuse_if_mapped();
    if (!nested && !is_one_operation()) place_all();
    for (const Segment& segment : recording_->segments) {
      const auto nodes =
          std::span(recording_->nodes).subspan(segment.nodes.begin, segment.nodes.size());
      // A replaced buffer may be misaligned, or overlap another.
      const auto fits = [&](const Node& node) {
        return fits_segment(node, values_.regions, *segment.channel);
      };
      if (!nested && segment.channel != nullptr && std::ranges::all_of(nodes, fits)) {
        events_.push_back(concerning(segment.label, [&] { return plan_segment(segment, nodes); }));
        continue;
      }
      for (const Node& node : nodes) {
        events_.push_back(std::visit([this](const auto& each) { return issue(each); }, node));
      }
    }
    if (nested || events_.empty()) return {};
    return events_.size() == 1 ? events_.front() : plan_whole(core_, "a graph", events_);
  }

 private:
  /// Before any of it has begun.
  void refuse_if_mapped() const {
    const Scheduler::Lock held = core_->scheduler().lock();
    for (std::size_t i = 0; i < values_.regions.size(); ++i) {
      Plan::refuse_if_mapped(values_.regions[i], recording_->operands[i].written);
    }
  }

  [[nodiscard]] bool is_one_operation() const {
    return recording_->segments.size() == 1 && recording_->segments.front().channel != nullptr;
  }

  /// Finds a lost device, or a lack of memory, before any of it has begun.
  void place_all() const {
    const auto place = [this](Channel& channel, const auto& uses) {
      channel.device.refuse_if_lost();
      for (const auto& use : uses)
        std::ignore = values_.regions[use.operand].storage->place_on(channel);
    };
    for (const Segment& segment : recording_->segments) {
      if (segment.channel != nullptr) {
        concerning(segment.label, [&] { place(*segment.channel, segment.uses); });
        continue;
      }
      for (std::size_t i = segment.nodes.begin; i < segment.nodes.end; ++i) {
        const auto* launch = std::get_if<LaunchNode>(&recording_->nodes[i]);
        if (launch == nullptr) continue;
        concerning(launch->target.kernel->label,
                   [&] { place(launch->target.channel(), launch->buffers); });
      }
    }
  }

  [[nodiscard]] Event issue(const CopyNode& node) const {
    return issue_copy(core_, values_.regions[node.source], values_.regions[node.target]);
  }

  [[nodiscard]] Event issue(const FillNode& node) const {
    return issue_fill(core_, values_.regions[node.target], node.pattern);
  }

  [[nodiscard]] Event issue(const LaunchNode& node) const {
    std::vector<heddle_slot> slots = node.slots;
    std::vector<BufferUse> buffers;
    for (const LaunchNode::Bound& bound : node.buffers) {
      buffers.push_back({values_.regions[bound.operand], bound.access, bound.slot});
    }
    std::vector<OpenScalar> open = node.open_scalars;
    std::erase_if(open, [&](const OpenScalar& each) {
      return std::ranges::count(values_.closed, each.placeholder.get()) != 0;
    });
    Launch launch{.slots = slots,
                  .buffers = buffers,
                  .scalars = values_.scalars.subspan(node.scalars.begin, node.scalars.size()),
                  .grid = node.grid,
                  .shared_memory_size = node.shared_memory_size};
    if (node.counts) launch.counts = values_.regions[*node.counts];
    return concerning(node.target.kernel->label,
                      [&] { return issue_launch(core_, node.target, launch, open); });
  }

  [[nodiscard]] Event plan_segment(const Segment& segment, std::span<const Node> nodes) {
    Channel& channel = *segment.channel;
    channel.device.refuse_if_lost();
    for (const Segment::Use& use : segment.uses) {
      placements_[use.operand] = values_.regions[use.operand].storage->place_on(channel);
    }

    Plan plan(core_->scheduler(), &channel.compute);
    for (const Segment::Use& use : segment.uses) {
      const Region region = values_.regions[use.operand];
      region.storage->set_home(channel);
      if (use.need) plan.make_current(region, placements_[use.operand]);
      region.storage->account.reset();
    }
    Operation& operation = plan.add(Operation::Kind::device, segment.label, &channel.compute);
    operation.kernel = recording_;
    const auto scalars = values_.scalars.subspan(segment.scalars.begin, segment.scalars.size());
    operation.bytes.assign(scalars.begin(), scalars.end());
    operation.slots.reserve(segment.slot_count);
    for (const Node& node : nodes) {
      std::visit([&](const auto& each) { add(each, segment, operation); }, node);
    }
    operation.extra_backlog = nodes.size() / commands_per_call;
    channel.compute.backlog += operation.extra_backlog;

    for (const Segment::Use& use : segment.uses) {
      if (!use.need) continue;
      Plan::reads(operation, values_.regions[use.operand], placements_[use.operand].location,
                  *use.need);
    }
    for (const Segment::Use& use : segment.uses) {
      if (!use.writes) continue;
      Plan::writes(operation, values_.regions[use.operand], placements_[use.operand].location);
    }
    plan.include(operation);
    return plan.finish(core_);
  }

  [[nodiscard]] heddle_slot slot_of(std::size_t operand) const {
    const Range range = values_.regions[operand].range;
    return {placements_[operand].buffer, range.begin, range.size()};
  }

  void add(const CopyNode& node, const Segment& /*segment*/, Operation& operation) const {
    const heddle_slot source = slot_of(node.source);
    const heddle_slot target = slot_of(node.target);
    operation.commands.emplace_back(
        copy_command(source.buffer, source.offset, target.buffer, target.offset, source.size));
  }

  void add(const FillNode& node, const Segment& /*segment*/, Operation& operation) const {
    const Range range = values_.regions[node.target].range;
    operation.commands.emplace_back(fill_command(placements_[node.target].buffer, range,
                                                 fill_word(range, node.pattern).value()));
  }

  void add(const LaunchNode& node, const Segment& segment, Operation& operation) const {
    operation.slots.insert(operation.slots.end(), node.slots.begin(), node.slots.end());
    const std::span<heddle_slot> slots = std::span(operation.slots).last(node.slots.size());
    for (const LaunchNode::Bound& bound : node.buffers) slots[bound.slot] = slot_of(bound.operand);
    std::span<const std::byte> scalars;
    if (node.scalars.size() != 0) {
      scalars = std::span(operation.bytes)
                    .subspan(node.scalars.begin - segment.scalars.begin, node.scalars.size());
    }
    const heddle_dispatch dispatch =
        dispatch_of(node.target, slots, scalars, node.shared_memory_size);
    if (node.counts) {
      const heddle_slot counts = slot_of(*node.counts);
      add_indirect(operation, node.target, dispatch, counts.buffer, counts.offset);
    } else {
      add_dispatches(operation, node.target, dispatch, node.grid, {0, 0, 0}, node.grid);
    }
  }

  const std::shared_ptr<Core>& core_;
  const std::shared_ptr<const Recording>& recording_;
  const ReplayValues& values_;
  std::pmr::vector<Placement> placements_;
  std::pmr::vector<Event> events_;
};

}  // namespace

Event replay(const std::shared_ptr<Core>& core, const std::shared_ptr<const Recording>& recording,
             const ReplayValues& values, std::pmr::memory_resource& memory) {
  return Replay(core, recording, values, memory).run();
}

}  // namespace heddle::detail
