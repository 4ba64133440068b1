// What a graph holds. Work in flight keeps it alive, so it owns no handle of the application's.
#pragma once

#include "kernels/bound_arguments.hpp"

namespace heddle::detail {

/// Bytes of a buffer that nodes use. Nodes name them by index, so a replay can put others there.
struct Operand {
  std::shared_ptr<Storage> storage;
  Range range;
  bool written = false;
};

struct LaunchNode {
  struct Bound {
    std::size_t operand = 0;
    Access access = Access::read;
    std::size_t slot = 0;
  };

  LaunchTarget target;
  std::vector<heddle_slot> slots;
  std::vector<Bound> buffers;
  /// Its part of `Recording::scalars`.
  Range scalars;
  std::vector<OpenScalar> open_scalars;
  Dim3 grid;
  std::optional<std::size_t> counts;
  std::uint32_t shared_memory_size = 0;
};

struct CopyNode {
  std::size_t source = 0;
  std::size_t target = 0;
};

struct FillNode {
  std::size_t target = 0;
  std::vector<std::byte> pattern;
};

using Node = std::variant<LaunchNode, CopyNode, FillNode>;

/// Consecutive nodes that one device can take as one operation.
struct Segment {
  struct Use {
    std::size_t operand = 0;
    /// What it needs of the earlier contents. Nothing if it overwrites them all first.
    std::optional<Need> need;
    bool writes = false;
  };

  Range nodes;
  /// Null for nodes that are replayed as separate calls.
  Channel* channel = nullptr;
  std::string label;
  std::vector<Use> uses;
  Range scalars;
  std::size_t slot_count = 0;
};

struct Recording {
  std::vector<Operand> operands;
  std::vector<Node> nodes;
  std::vector<std::byte> scalars;
  std::vector<Segment> segments;
};

/// Whether the node can be part of a segment on this device, with these for its operands.
[[nodiscard]] bool fits_segment(const Node& node, std::span<const Region> regions,
                                const Channel& channel);

/// Covers all the nodes.
[[nodiscard]] std::vector<Segment> find_segments(const Recording& recording);

}  // namespace heddle::detail
