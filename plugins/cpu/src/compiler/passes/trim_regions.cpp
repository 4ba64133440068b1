// Ends a region early where only the first invocations have work, as under `if (id < stride)` in a
// tree of sums.
#include <algorithm>

#include "compiler/ir/builder.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

/// The one statement that does anything but compute or read, or null.
const Node* only_work(std::span<Node* const> body) {
  const auto works = [](const Node* node) {
    return node->kind() > Kind::observing || node->op == Op::group_any;
  };
  return std::ranges::count_if(body, works) == 1 ? *std::ranges::find_if(body, works) : nullptr;
}

/// The condition under which all of a region's work stands, or null.
const Node* guard_of(const Node& region) {
  const Node* block = only_work(region.body);
  if (block == nullptr || block->op != Op::block || !block->results.empty() ||
      block->body.back()->op != Op::exit) {
    return nullptr;
  }
  const Node* when = only_work(std::span(block->body).first(block->body.size() - 1));
  return when != nullptr && when->op == Op::when ? when->operands[0] : nullptr;
}

/// Whether the value is never below the index of the vector's first invocation.
bool is_position(const Node* value) {
  return value->op == Op::vector_base ||
         (value->op == Op::add && value->operands[0]->op == Op::vector_base &&
          value->operands[1]->op == Op::lane);
}

/// A value from before the region, from which on no invocation meets the condition; or null.
Node* limit_of(const Node& condition, const Node& region, Builder& b) {
  if (condition.operands.size() != 2 || !is_position(condition.operands[0])) return nullptr;
  Node* bound = condition.operands[1];
  if (condition.op == Op::ult || condition.op == Op::slt) {
    return bound->is_constant() || bound->id < region.id ? bound : nullptr;
  }
  const bool includes_bound = condition.op == Op::ule || condition.op == Op::eq;
  return includes_bound && bound->is_constant() && bound->immediate < b.function().invocations()
             ? b.u32(bound->immediate + 1)
             : nullptr;
}

}  // namespace

void trim_regions(Function& function) {
  Builder constants(function);
  walk(function.body, [&](Node& region) {
    const Node* guard = region.op == Op::region ? guard_of(region) : nullptr;
    if (Node* limit = guard != nullptr ? limit_of(*guard, region, constants) : nullptr) {
      region.operands = {limit};
    }
  });
}

}  // namespace heddle::cpu::passes
