#include "compiler/passes/access_groups.hpp"

#include <algorithm>
#include <tuple>

namespace heddle::cpu::passes {

using namespace ir;

namespace {

/// Bounds the search, to keep it linear.
constexpr std::size_t max_open_groups = 8;

bool same_element(const Function& function, const Node& a, const Node& b) {
  const std::uint64_t size = element_size(a);
  const auto indices = [](const Node& node) {
    return std::span(node.operands).first(node.layout.size());
  };
  return size != 0 && function.objects[a.object].space != Space::invocation &&
         std::tie(a.op, a.object, a.layout) == std::tie(b.op, b.object, b.layout) &&
         accessed_type(a) == accessed_type(b) && std::ranges::equal(indices(a), indices(b)) &&
         a.immediate / size == b.immediate / size;
}

void group_body(const Function& function, const Nodes& body, NodeMap<Nodes>& groups) {
  Nodes open_loads;
  Node* open_store = nullptr;
  for (Node* node : body) {
    group_body(function, node->body, groups);
    const auto matches = [&](const Node* other) { return same_element(function, *other, *node); };
    if (node->op == Op::load) {
      const auto leader = std::ranges::find_if(open_loads, matches);
      groups[leader == open_loads.end() ? open_loads.emplace_back(node) : *leader].push_back(node);
      if (open_loads.size() > max_open_groups) open_loads.erase(open_loads.begin());
    } else if (node->op == Op::store) {
      if (open_store != nullptr && matches(open_store)) groups[node].swap(groups[open_store]);
      std::erase_if(groups[node],
                    [&](const Node* old) { return old->immediate == node->immediate; });
      groups[node].push_back(node);
    }
    if (function.is_pure(*node)) continue;
    open_store = node->op == Op::store ? node : nullptr;
    if (node->kind() >= Kind::effect) open_loads.clear();
  }
}

}  // namespace

std::uint64_t element_size(const Node& access) {
  std::uint64_t size = 0;
  for (std::size_t i = 0; i < access.layout.size(); ++i) {
    if (access.operands[i]->varying() && (size == 0 || access.layout[i] < size)) {
      size = access.layout[i];
    }
  }
  return size;
}

Type accessed_type(const Node& access) {
  return access.op == Op::store ? access.operands.back()->type : access.type;
}

NodeMap<Nodes> group_accesses(const Function& function) {
  NodeMap<Nodes> groups;
  group_body(function, function.body, groups);
  return groups;
}

}  // namespace heddle::cpu::passes
