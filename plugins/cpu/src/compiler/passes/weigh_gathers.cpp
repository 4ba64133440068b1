// Looks at a lowered function for gathers that another arrangement of its lanes would avoid.
//
// A gather loads no faster than scalar code does. In a loop that lanes leave at different times it
// is also paid for the lanes that have left, and it follows as many streams as there are lanes. If
// there is little arithmetic to win that back, as in a product with a sparse matrix, vectors lose.
#include <algorithm>

#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

constexpr unsigned least_gathers = 2;
constexpr unsigned max_cost_a_gather = 4;
constexpr unsigned max_cost_outside_loops = 64;

/// What a body does for each lane on its usual path, apart from its loops.
struct Work {
  unsigned gathers = 0;
  unsigned cost = 0;
  std::vector<const Node*> loops;

  void add(const Nodes& body) {
    for (const Node* node : body) {
      if (node->op == Op::loop) {
        loops.push_back(node);
      } else if (node->op == Op::gather || node->op == Op::scatter ||
                 node->op == Op::atomic_by_lane) {
        ++gathers;
      } else if (!node->unlikely) {
        // Booleans are mostly bounds tests, which scalar code predicts.
        if (node->varying() && node->type > Type::b1) cost += ir::cost(*node);
        add(node->body);
      }
    }
  }
};

bool gathers_from_buffer(const Function& function, const Nodes& body) {
  return std::ranges::any_of(body, [&](const Node* node) {
    if (node->op == Op::gather || node->op == Op::scatter) {
      return function.objects[node->object].space == Space::storage;
    }
    return !node->unlikely && gathers_from_buffer(function, node->body);
  });
}

/// Whether a gather's place depends on the pass before, as along a linked list. There vectors win,
/// by waiting for all their lanes' cache misses at once.
bool chases(const Node& loop) {
  NodeMap<bool> carried;
  const auto is_carried = [&](const Node* value) { return carried[value]; };
  for (const Node* result : loop.results) carried[result] = result->varying();
  bool found = false;
  walk(loop.body, [&](const Node& node) {
    carried[&node] = std::ranges::any_of(node.operands, is_carried);
    if (node.op == Op::exit && carried[&node] && node.target->id > loop.id) {
      for (const Node* result : node.target->results) carried[result] = true;
    }
    found |= node.op == Op::gather && carried[&node];
  });
  return found;
}

}  // namespace

bool span_does_harm(const Function& function) {
  if (function.span == 0 || !gathers_from_buffer(function, function.body)) return false;
  // A tile's rows would have shared those cache lines, and a lone invocation's passes likewise.
  Work outside;
  outside.add(function.body);
  return function.rows() > 1 || !outside.loops.empty();
}

std::optional<std::uint32_t> find_gathering_loop(const Function& function) {
  Work outside;
  outside.add(function.body);
  if (outside.loops.empty() || outside.cost > max_cost_outside_loops) return std::nullopt;
  NodeMap<Nodes> escapes = find_escapes(function);
  const auto only_gathers = [&](const Node* loop) {
    Work inside;
    inside.add(loop->body);
    return inside.loops.empty() && inside.gathers >= least_gathers &&
           inside.cost <= inside.gathers * max_cost_a_gather && !chases(*loop) &&
           std::ranges::any_of(escapes[loop], &Node::varying);
  };
  if (!std::ranges::all_of(outside.loops, only_gathers)) return std::nullopt;
  return outside.loops.front()->location;
}

}  // namespace heddle::cpu::passes
