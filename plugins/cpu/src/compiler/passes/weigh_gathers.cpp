// Looks at a lowered function for gathers that another arrangement of its lanes would avoid.
//
// A gather loads no faster than scalar code does. In a loop that lanes leave at different times it
// is also paid for the lanes that have left, and it follows as many streams as there are lanes. If
// there is little arithmetic to win that back, as in a product with a sparse matrix, vectors lose.
#include <algorithm>
#include <functional>

#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

constexpr unsigned least_gathers = 2;
constexpr unsigned max_cost_a_gather = 4;
constexpr unsigned max_cost_outside_loops = 64;

bool goes_by_lane(const Node& node) { return is_gather(node.op) || node.op == Op::scatter; }

/// What a body does for each lane on its usual path, apart from its loops.
struct Work {
  unsigned gathers = 0;
  unsigned cost = 0;
  std::vector<const Node*> loops;

  void add(const Nodes& body) {
    for (const Node* node : body) {
      if (node->op == Op::loop) {
        loops.push_back(node);
      } else if (goes_by_lane(*node) || node->op == Op::atomic_by_lane) {
        ++gathers;
      } else if (!node->unlikely) {
        // Booleans are mostly bounds tests, which scalar code predicts.
        if (node->varying() && node->type > Type::b1) cost += ir::cost(*node);
        add(node->body);
      }
    }
  }
};

/// Whether `visit` is true of any statement on a body's usual path.
bool any_usual(const Nodes& body, const std::function<bool(const Node&)>& visit) {
  return std::ranges::any_of(body, [&](const Node* node) {
    return !node->unlikely && (visit(*node) || any_usual(node->body, visit));
  });
}

/// Marks what the node gives if any operand is marked, and says whether one is.
bool spread(const Node& node, NodeMap<bool>& marked) {
  if (std::ranges::none_of(node.operands, [&](const Node* value) { return marked[value]; })) {
    return false;
  }
  marked[&node] = true;
  for (const Node* result : (node.op == Op::exit ? *node.target : node).results)
    marked[result] = true;
  return true;
}

/// Whether a gather's place depends on the pass before, as along a linked list. There vectors win,
/// by waiting for all their lanes' cache misses at once.
bool chases(const Node& loop) {
  NodeMap<bool> carried;
  for (const Node* result : loop.results) carried[result] = result->varying();
  return any_usual(loop.body,
                   [&](const Node& node) { return spread(node, carried) && is_gather(node.op); });
}

}  // namespace

bool span_does_harm(const Function& function) {
  if (function.span == 0) return false;
  const bool loops = any_usual(function.body, [](const Node& node) { return node.op == Op::loop; });
  NodeMap<bool> loaded;
  return any_usual(function.body, [&](const Node& node) {
    spread(node, loaded);
    if (node.op == Op::read_runs || is_gather(node.op)) {
      loaded[&node] = true;
      for (const Node* result : node.results) loaded[result] = true;
    }
    if (!goes_by_lane(node) || function.objects[node.object].space != Space::storage) return false;
    // An invocation's passes would have shared those cache lines, or else the rows of a tile.
    const Node* index = node.operands[node.op == Op::gather_elements ? 1 : 2];
    return loops || (function.rows() > 1 && !loaded[index]);
  });
}

bool gathers_in_divergent_loop(const Function& function) {
  NodeMap<Nodes> escapes = find_escapes(function);
  return any_usual(function.body, [&](const Node& loop) {
    return loop.op == Op::loop && std::ranges::any_of(escapes[&loop], &Node::varying) &&
           any_usual(loop.body, goes_by_lane);
  });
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
