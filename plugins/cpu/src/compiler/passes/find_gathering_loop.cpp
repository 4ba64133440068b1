// Finds kernels that are better off without vectors.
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

}  // namespace

std::optional<std::uint32_t> find_gathering_loop(const Function& function) {
  Work outside;
  outside.add(function.body);
  if (outside.loops.empty() || outside.cost > max_cost_outside_loops) return std::nullopt;
  NodeMap<Nodes> escapes = find_escapes(function);
  const auto only_gathers = [&](const Node* loop) {
    Work inside;
    inside.add(loop->body);
    return inside.loops.empty() && inside.gathers >= least_gathers &&
           inside.cost <= inside.gathers * max_cost_a_gather &&
           std::ranges::any_of(escapes[loop], &Node::varying);
  };
  if (!std::ranges::all_of(outside.loops, only_gathers)) return std::nullopt;
  return outside.loops.front()->location;
}

}  // namespace heddle::cpu::passes
