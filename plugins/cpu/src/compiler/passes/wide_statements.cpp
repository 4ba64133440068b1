#include "compiler/passes/wide_statements.hpp"

#include <algorithm>

namespace heddle::cpu::passes {
namespace {

using namespace ir;

bool mark_barriers(const Nodes& body, NodeMap<bool>& wide) {
  bool any = false;
  for (const Node* node : body) {
    wide[node] =
        mark_barriers(node->body, wide) || node->op == Op::barrier || node->op == Op::group_any;
    any |= wide[node];
  }
  return any;
}

}  // namespace

NodeMap<bool> find_barrier_holders(const Function& function) {
  NodeMap<bool> holders;
  mark_barriers(function.body, holders);
  return holders;
}

NodeMap<bool> find_wide_statements(const Function& function) {
  NodeMap<bool> wide = find_barrier_holders(function);
  NodeMap<Nodes> escapes = find_escapes(function);
  const auto is_wide_exit = [&](const Node* node) {
    return node->op == Op::exit && node->level == Level::group && wide[node->target];
  };
  walk(function.body, [&](const Node& node) {
    wide[&node] |= is_wide_exit(&node) || std::ranges::any_of(escapes[&node], is_wide_exit);
  });
  return wide;
}

}  // namespace heddle::cpu::passes
