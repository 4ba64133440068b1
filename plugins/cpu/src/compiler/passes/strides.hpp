#pragma once

#include <map>
#include <optional>

#include "compiler/ir/builder.hpp"

namespace heddle::cpu::passes {

/// Copies the pure arithmetic that leads to a varying value, with another value for the lane
/// number.
class LaneSubstitution {
 public:
  LaneSubstitution(ir::Builder& builder, ir::Node* lane) : b_(builder), lane_(lane) {}
  ir::Node* operator()(ir::Node* value);

 private:
  ir::Builder& b_;
  ir::Node* lane_;
  std::map<const ir::Node*, ir::Node*> copies_;
};

/// Finds by how much an integer grows from lane to lane, when a vector is cut into equal runs.
///
/// Some steps are only likely: `clamp(x, 0, n)` follows `x` except at the edges, and `i % width`
/// follows `i` except where a row ends. For those, `holds` builds a scalar test of each run's ends.
class Strides {
 public:
  Strides(std::uint32_t lanes, std::uint32_t run_length) : lanes_(lanes), run_(run_length) {}

  /// The value in each lane is that of its run's first lane plus a multiple of this, with wrapping.
  std::optional<std::int64_t> step(ir::Node* value, unsigned depth = 0);

  /// The condition under which all the steps found are true.
  ir::Node* holds(ir::Builder& builder) const;

 private:
  std::optional<std::int64_t> step_of_lane_function(const ir::Node* value);
  std::optional<std::int64_t> step_of_operation(ir::Node* value, unsigned depth);
  std::optional<std::int64_t> likely_step(ir::Node* value, std::int64_t left, std::int64_t right);
  ir::Node* test(ir::Builder& b, ir::Node* value, LaneSubstitution& first) const;

  std::uint32_t lanes_;
  std::uint32_t run_;
  std::map<const ir::Node*, std::optional<std::int64_t>> steps_;
  ir::Nodes assumed_;
};

/// The value in each lane of a node that has `facts.per_lane`.
std::vector<std::uint64_t> evaluate_per_lane(const ir::Node* value, std::uint32_t lanes);

}  // namespace heddle::cpu::passes
