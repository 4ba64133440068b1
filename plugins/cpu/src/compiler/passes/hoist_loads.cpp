// Moves a load out of a loop that cannot change it, as in `for (...; k < starts[row + 1]; ...)`.
// LLVM cannot, once the load has its bounds test. Only loads that come before the loop's first
// decision move, so none runs that otherwise would not.
#include <algorithm>
#include <unordered_set>

#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

/// Takes the loads, and the fixed values among them, from the loop's body.
Nodes take_fixed_loads(const Function& function, Node& loop) {
  std::unordered_set<const Node*> changing(loop.results.begin(), loop.results.end());
  const auto changes = [&](const Node* value) { return changing.contains(value); };
  const auto is_fixed_load = [&](const Node& node) {
    return node.op == Op::load && function.objects[node.object].space == Space::storage &&
           !function.objects[node.object].coherent;
  };
  Nodes fixed;
  for (Node* node : loop.body) {
    if (node->kind() > Kind::observing) break;
    if ((function.is_pure(*node) || is_fixed_load(*node)) &&
        std::ranges::none_of(node->operands, changes)) {
      fixed.push_back(node);
    } else {
      changing.insert(node);
    }
  }
  if (std::ranges::none_of(fixed, [&](const Node* node) { return is_fixed_load(*node); }))
    return {};
  const std::unordered_set<const Node*> taken(fixed.begin(), fixed.end());
  std::erase_if(loop.body, [&](const Node* node) { return taken.contains(node); });
  return fixed;
}

/// Says whether the body may change a buffer, or see another invocation's changes.
bool hoist_within(const Function& function, Nodes& body) {
  bool disturbs = false;
  bool inner_disturbs = false;
  for (Node* node : body) {
    inner_disturbs = hoist_within(function, node->body);
    const bool is_own_store =
        node->op == Op::store && function.objects[node->object].space != Space::storage;
    disturbs |= inner_disturbs || (node->kind() == Kind::effect && !is_own_store);
  }
  // A loop is the last statement of its body.
  if (!body.empty() && body.back()->op == Op::loop && !inner_disturbs) {
    const Nodes loads = take_fixed_loads(function, *body.back());
    body.insert(body.end() - 1, loads.begin(), loads.end());
  }
  return disturbs;
}

}  // namespace

void hoist_loads(Function& function) { hoist_within(function, function.body); }

}  // namespace heddle::cpu::passes
