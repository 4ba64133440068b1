#include "compiler/ir/function.hpp"

#include <bit>

#include <fmt/core.h>

#include <heddle/sdk/error.hpp>

namespace heddle::cpu::ir {
namespace {

constexpr std::size_t max_nodes = 1'000'000;

void collect_escapes(const Nodes& body, Nodes& open, NodeMap<Nodes>& escapes) {
  for (Node* node : body) {
    if (node->op == Op::exit) {
      for (auto outer = open.rbegin(); *outer != node->target; ++outer) {
        escapes[*outer].push_back(node);
      }
    } else if (!node->body.empty()) {
      open.push_back(node);
      collect_escapes(node->body, open, escapes);
      open.pop_back();
    }
  }
}

}  // namespace

Node* Function::create(Op op, Type type, Nodes operands) {
  if (nodes.size() >= max_nodes) {
    throw sdk::Error(HEDDLE_STATUS_LIMIT_EXCEEDED,
                     fmt::format("the kernel has more than the limit of {} scalar operations once "
                                 "its calls are inlined",
                                 max_nodes));
  }
  Node& node = nodes.emplace_back();
  node.id = static_cast<std::uint32_t>(nodes.size() - 1);
  node.op = op;
  node.type = type;
  node.operands = std::move(operands);
  node.facts.high = all_ones(type);
  return &node;
}

Node* Function::clone(const Node& node) {
  Node* copy = create(node.op);
  const std::uint32_t id = copy->id;
  *copy = node;
  copy->id = id;
  return copy;
}

std::uint32_t Function::add_object(Object object) {
  objects.push_back(std::move(object));
  return static_cast<std::uint32_t>(objects.size() - 1);
}

std::uint32_t Function::add_variable(Type type) { return add_object({.size = bytes(type)}); }

unsigned cost(const Node& node) {
  if (node.op >= Op::udiv && node.op <= Op::srem && node.operands[1]->is_constant()) {
    return std::has_single_bit(node.operands[1]->immediate) ? 1 : 5;
  }
  if (node.op == Op::load && node.operands.empty()) return 1;
  return info(node.op).cost;
}

std::optional<double> running_cost(const Nodes& body) {
  double total = 0;
  for (const Node* node : body) {
    if (node->unlikely) continue;
    const std::optional<double> inner = running_cost(node->body);
    const std::uint64_t passes = node->op == Op::loop ? node->immediate : 1;
    if (!inner || passes == 0) return std::nullopt;
    total += (cost(*node) + *inner) * static_cast<double>(passes);
  }
  return total;
}

NodeMap<Nodes> find_escapes(const Function& function) {
  NodeMap<Nodes> escapes;
  Nodes open;
  collect_escapes(function.body, open, escapes);
  return escapes;
}

}  // namespace heddle::cpu::ir
