// Rewrites a loop variable that starts varying and moves by uniform steps, as in
// `for (i = id; i < n; i += 256)`, into its first value plus a uniform counter. Its stride across
// lanes is then plain to see, and it need not be saved at a barrier.
#include <algorithm>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

/// The additions and subtractions that lead from a parameter to its next value, last first. None if
/// any step is as divided as the parameter.
Nodes find_steps(const Node* parameter, Node* next) {
  Nodes steps;
  while (next != parameter) {
    if (next->op != Op::add && next->op != Op::sub) return {};
    if (next->op == Op::add && next->operands[0]->level < next->operands[1]->level) {
      std::swap(next->operands[0], next->operands[1]);
    }
    if (next->operands[1]->level >= parameter->level) return {};
    steps.push_back(next);
    next = next->operands[0];
  }
  return steps;
}

class Separator : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Node& old) override {
    if (old.op != Op::loop || old.body.back()->op != Op::repeat) return copy(old);
    const Nodes& old_next = old.body.back()->operands;
    const Nodes starts = mapped(old.operands);
    Nodes first = starts;
    std::vector<Nodes> steps;
    for (std::size_t i = 0; i < first.size(); ++i) {
      steps.push_back(find_steps(old.results[i], old_next[i]));
      if (!steps[i].empty()) first[i] = b.constant(first[i]->type, 0);
    }

    copy_loop(old, first, [&](Node& loop) {
      for (std::size_t i = 0; i < first.size(); ++i) {
        Node* value = loop.results[i];
        bind(old.results[i], steps[i].empty() ? value : b.binary(Op::add, starts[i], value));
      }
      rewrite_body(std::span(old.body).first(old.body.size() - 1));
      if (!b.reachable()) return;
      Nodes next = mapped(old_next);
      for (std::size_t i = 0; i < next.size(); ++i) {
        if (!steps[i].empty()) next[i] = loop.results[i];
        for (const Node* step : steps[i]) {
          next[i] = b.binary(step->op, next[i], mapped(step->operands[1]));
        }
      }
      b.append(Op::repeat, Type::none, std::move(next));
    });
  }
};

}  // namespace

void separate_counters(Function& function) { Separator(function).run(); }

}  // namespace heddle::cpu::passes
