// Sets the level of every value and decision: the same across the workgroup, across a vector, or
// neither. Only invocations that are active together are compared.
//
// An exit's level says how divided its block's invocations are when it is taken: by the `when`s
// around it, and by those that already wait at the end of a block in between. A block's results are
// no more uniform than its exits, which covers both a merge after a divergent branch and a loop
// that lanes leave at different times. Levels only rise, so each loop is walked until they settle.
#include <algorithm>

#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

class Analysis {
 public:
  explicit Analysis(const Function& function)
      : function_(function),
        escapes_(find_escapes(function)),
        lane_(function.lanes == 1 ? Level::vector : Level::lane) {}

  void visit(const Nodes& body) {
    for (Node* node : body) {
      switch (node->op) {
        case Op::block:
        case Op::when: visit_nested(*node); break;
        case Op::region: visit(node->body); break;
        case Op::loop: visit_loop(*node); break;
        case Op::exit: visit_exit(*node); break;
        case Op::repeat: break;
        default:
          node->level = level_of(*node);
          for (Node* result : node->results) result->level = node->level;
      }
    }
  }

 private:
  static Level highest(const Nodes& values) {
    Level level = Level::group;
    for (const Node* value : values) level = std::max(level, value->level);
    return level;
  }

  [[nodiscard]] Level level_of(const Node& node) const {
    const Level operands = highest(node.operands);
    switch (node.op) {
      case Op::local_row: return function_.span != 0 ? Level::group : lane_;
      case Op::global_x:
      case Op::local_index:
      case Op::lane:
      case Op::inclusive_scan:
      case Op::exclusive_scan:
      case Op::atomic:
      case Op::read_runs:
      case Op::gather:
      case Op::gather_elements:
      case Op::atomic_by_lane: return lane_;
      case Op::vector_base:
      case Op::ballot:
      case Op::clock:
      case Op::atomic_once: return Level::vector;
      case Op::shuffle:
        return std::max(Level::vector, std::min(node.operands[0]->level, node.operands[1]->level));
      case Op::reduce: return node.immediate >= function_.lanes ? Level::vector : lane_;
      case Op::group_any: return Level::group;
      case Op::restore: return function_.saved[node.immediate].level;
      case Op::load:
      case Op::read: return std::max(operands, level_of(function_.objects[node.object]));
      default: return operands;
    }
  }

  /// Vectors run one after another, so memory that can change is uniform only within one.
  [[nodiscard]] Level level_of(const Object& object) const {
    if (object.space == Space::invocation) return lane_;
    const bool fixed = object.is_immutable() ||
                       (object.space == Space::storage && !object.written && !object.coherent);
    return fixed ? Level::group : Level::vector;
  }

  void visit_nested(Node& node) {
    if (node.op == Op::when) node.level = node.operands[0]->level;
    divided_[&node] = node.op == Op::when ? node.level : Level::group;
    open_.push_back(&node);
    visit(node.body);
    open_.pop_back();
  }

  void visit_exit(Node& exit) {
    Node& block = *exit.target;
    for (auto outer = open_.rbegin(); *outer != &block; ++outer) raise(exit, divided_[*outer]);
    divided_[&block] = std::max(divided_[&block], exit.level);
    block.level = std::max(block.level, exit.level);
    for (std::size_t i = 0; i < exit.operands.size(); ++i) {
      Node& result = *block.results[i];
      result.level = std::max({result.level, exit.level, exit.operands[i]->level});
    }
  }

  void visit_loop(const Node& loop) {
    const auto receive = [&](const Nodes& values) {
      for (std::size_t i = 0; i < values.size(); ++i) raise(*loop.results[i], values[i]->level);
    };
    receive(loop.operands);
    std::uint64_t before = 0;
    do {
      before = rises_;
      // Invocations that left in an earlier pass are waiting from the start of this one.
      for (const Node* exit : escapes_[&loop]) {
        divided_[exit->target] = std::max(divided_[exit->target], exit->level);
      }
      visit(loop.body);
      if (loop.body.back()->op == Op::repeat) receive(loop.body.back()->operands);
    } while (rises_ != before);
  }

  void raise(Node& node, Level level) {
    if (level <= node.level) return;
    node.level = level;
    ++rises_;
  }

  const Function& function_;
  NodeMap<Nodes> escapes_;
  Level lane_;
  Nodes open_;
  /// For each open statement, the level of the decisions that have left invocations waiting at it.
  NodeMap<Level> divided_;
  std::uint64_t rises_ = 0;
};

}  // namespace

void analyse_uniformity(Function& function) {
  for (Node& node : function.nodes) node.level = Level::group;
  Analysis(function).visit(function.body);
}

}  // namespace heddle::cpu::passes
