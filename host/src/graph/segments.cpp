// Divides a recording into the runs that can each be one operation.
#include <map>
#include <set>

#include "graph/recording.hpp"
#include "schedule/buffer_work.hpp"
#include "schedule/dispatches.hpp"

namespace heddle::detail {
namespace {

/// How a node uses each of its operands. Reads come first.
std::vector<Segment::Use> touches_of(const Node& node) {
  if (const auto* copy = std::get_if<CopyNode>(&node)) {
    return {{copy->source, Need::data, false}, {copy->target, std::nullopt, true}};
  }
  if (const auto* fill = std::get_if<FillNode>(&node)) return {{fill->target, std::nullopt, true}};
  const auto& launch = std::get<LaunchNode>(node);
  std::vector<Segment::Use> touches;
  if (launch.counts) touches.push_back({*launch.counts, Need::data, false});
  for (const LaunchNode::Bound& bound : launch.buffers) {
    touches.push_back({bound.operand, bound.access == Access::write ? Need::order : Need::data});
  }
  for (const LaunchNode::Bound& bound : launch.buffers) {
    if (bound.access != Access::read) touches.push_back({bound.operand, Need::order, true});
  }
  return touches;
}

/// The device of each node. A copy or fill goes with the launch before or after it, if that
/// device's launches use one of its buffers anyway.
std::vector<Channel*> choose_channels(const Recording& recording) {
  const std::vector<Node>& nodes = recording.nodes;
  std::vector<Region> regions;
  for (const Operand& each : recording.operands)
    regions.push_back({each.storage.get(), each.range});
  std::set<std::pair<const Channel*, const Storage*>> used;
  std::vector<Channel*> next_launch(nodes.size() + 1);
  for (std::size_t i = nodes.size(); i-- > 0;) {
    const auto* launch = std::get_if<LaunchNode>(&nodes[i]);
    next_launch[i] = launch != nullptr ? &launch->target.channel() : next_launch[i + 1];
    if (launch == nullptr) continue;
    for (const Segment::Use& touch : touches_of(nodes[i])) {
      used.emplace(next_launch[i], regions[touch.operand].storage);
    }
  }

  std::vector<Channel*> channels(nodes.size());
  Channel* last_launch = nullptr;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const bool is_launch = std::holds_alternative<LaunchNode>(nodes[i]);
    if (is_launch) last_launch = next_launch[i];
    for (Channel* channel : {last_launch, next_launch[i]}) {
      const auto is_used = [&](const Segment::Use& touch) {
        return used.contains({channel, regions[touch.operand].storage});
      };
      if ((is_launch || std::ranges::any_of(touches_of(nodes[i]), is_used)) &&
          fits_segment(nodes[i], regions, *channel)) {
        channels[i] = channel;
        break;
      }
    }
  }
  return channels;
}

/// Keeps the ranges apart, by joining those that touch.
void join_range(std::vector<Range>& ranges, Range added) {
  std::erase_if(ranges, [&](Range each) {
    if (each.end < added.begin || added.end < each.begin) return false;
    added = {std::min(each.begin, added.begin), std::max(each.end, added.end)};
    return true;
  });
  ranges.push_back(added);
}

void summarise(Segment& segment, const Recording& recording) {
  segment.label = "a graph on " + segment.channel->device.info().id;
  std::map<std::size_t, std::size_t> use_of;
  std::map<const Storage*, std::vector<Range>> written;
  for (std::size_t i = segment.nodes.begin; i < segment.nodes.end; ++i) {
    for (const Segment::Use& touch : touches_of(recording.nodes[i])) {
      const auto [entry, first] = use_of.try_emplace(touch.operand, segment.uses.size());
      if (first) segment.uses.push_back({touch.operand});
      Segment::Use& use = segment.uses[entry->second];
      const Operand& operand = recording.operands[touch.operand];
      std::vector<Range>& ranges = written[operand.storage.get()];
      // What an earlier node wrote is on the device already, and has no older failure in it.
      const auto covers = [&](Range range) { return range.covers(operand.range); };
      if (!use.writes && std::ranges::none_of(ranges, covers)) {
        use.need = std::max(use.need, touch.need);
      }
      if (touch.writes && !std::exchange(use.writes, true)) join_range(ranges, operand.range);
    }
    if (const auto* launch = std::get_if<LaunchNode>(&recording.nodes[i])) {
      if (segment.scalars.size() == 0) segment.scalars.begin = launch->scalars.begin;
      segment.scalars.end = launch->scalars.end;
      segment.slot_count += launch->slots.size();
    }
  }
}

}  // namespace

bool fits_segment(const Node& node, std::span<const Region> regions, const Channel& channel) {
  const DeviceInfo& device = channel.device.info();
  const auto has_room = [&](Region region) {
    return region.storage->size() <= device.max_buffer_size;
  };
  if (const auto* copy = std::get_if<CopyNode>(&node)) {
    const Region source = regions[copy->source];
    const Region target = regions[copy->target];
    return has_room(source) && has_room(target) &&
           !(source.storage == target.storage && source.range.overlaps(target.range));
  }
  if (const auto* fill = std::get_if<FillNode>(&node)) {
    return has_room(regions[fill->target]) && fill_word(regions[fill->target].range, fill->pattern);
  }
  const auto& launch = std::get<LaunchNode>(node);
  const auto aligned = [&](const LaunchNode::Bound& bound) {
    return (regions[bound.operand].range.begin & (device.binding_alignment - 1)) == 0;
  };
  return std::ranges::all_of(launch.buffers, aligned) &&
         (!launch.counts || device_reads_counts(channel.device, regions[*launch.counts].range));
}

std::vector<Segment> find_segments(const Recording& recording) {
  const std::vector<Channel*> channels = choose_channels(recording);
  std::vector<Segment> segments;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (i == 0 || channels[i] != channels[i - 1]) segments.push_back({{i, i}, channels[i]});
    ++segments.back().nodes.end;
  }
  for (Segment& segment : segments) {
    if (segment.channel != nullptr) summarise(segment, recording);
  }
  return segments;
}

}  // namespace heddle::detail
