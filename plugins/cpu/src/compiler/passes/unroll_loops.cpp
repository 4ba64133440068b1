// Bounds the passes of each loop by running its counters, and unrolls the short ones.
//
// Unrolling matters here beyond saving a branch: it makes indices constant, so that private arrays
// become values and bounds tests are decided. A loop that stays loses the parameters that never
// change.
#include <algorithm>
#include <unordered_map>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

constexpr std::uint64_t max_counted_passes = 1025;
constexpr unsigned max_counter_depth = 12;
/// The size up to which a loop is unrolled, in the units of `cost`; the larger one applies when the
/// source asks for it or the loop indexes a private array.
constexpr std::uint64_t plain_budget = 512;
constexpr std::uint64_t eager_budget = 2048;
/// What one run of the pass may add to the whole function.
constexpr std::uint64_t growth_budget = 16384;

class PassCounter {
 public:
  PassCounter(const Node& loop, NodeMap<Nodes>& escapes) : loop_(loop), escapes_(escapes) {}

  /// The most times that the body is entered, or 0 if that is not known.
  std::uint64_t count() {
    const Node& last = *loop_.body.back();
    if (last.op != Op::repeat) return 1;
    find_tests(loop_.body);
    advance(loop_.operands);
    for (std::uint64_t pass = 1; pass <= max_counted_passes; ++pass) {
      bool any_known = false;
      for (const Node* test : tests_) {
        const auto leaves = value(test, 0);
        if (leaves == 1U) return pass;
        any_known |= leaves.has_value();
      }
      if (!any_known) break;
      advance(last.operands);
    }
    return 0;
  }

 private:
  using Value = std::optional<std::uint64_t>;

  /// Collects the conditions for leaving that every pass meets.
  void find_tests(const Nodes& body) {
    // A block is made before anything inside it.
    const auto leaves = [&](const Node* exit) { return exit->target->id < loop_.id; };
    for (const Node* node : body) {
      if (node->op == Op::block) find_tests(node->body);
      if (!std::ranges::all_of(escapes_[node], leaves)) return;
      if (node->op == Op::when) tests_.push_back(node->operands[0]);
    }
  }

  void advance(const Nodes& next) {
    std::unordered_map<const Node*, Value> values;
    for (std::size_t i = 0; i < next.size(); ++i) values[loop_.results[i]] = value(next[i], 0);
    values_ = std::move(values);
  }

  Value value(const Node* node, unsigned depth) {
    if (node->is_constant()) return node->immediate;
    if (const auto found = values_.find(node); found != values_.end()) return found->second;
    if (node->kind() != Kind::pure || node->operands.empty() || is_float(node->type) ||
        depth == max_counter_depth) {
      return std::nullopt;
    }
    std::array<std::uint64_t, 3> operands{};
    for (std::size_t i = 0; i < node->operands.size(); ++i) {
      const Value operand = value(node->operands[i], depth + 1);
      if (!operand) return values_[node] = std::nullopt;
      operands[i] = *operand;
    }
    return values_[node] = evaluate(node->op, node->type, node->operands[0]->type, operands);
  }

  const Node& loop_;
  NodeMap<Nodes>& escapes_;
  Nodes tests_;
  std::unordered_map<const Node*, Value> values_;
};

class Unroller : public Rewriter {
 public:
  Unroller(Function& rewritten, NodeMap<Nodes> escapes, std::uint64_t growth)
      : Rewriter(rewritten), escapes_(std::move(escapes)), growth_left_(growth) {
    plan(old_body());
  }

  bool unrolled_any = false;

 private:
  struct Size {
    std::uint64_t cost = 0;
    bool indexes_private = false;
    bool keeps_loop = false;
  };

  /// Decides inner loops first, and gives the size that the body will have.
  Size plan(const Nodes& body) {
    Size size;
    for (Node* node : body) {
      Size inner = plan(node->body);
      if (node->op == Op::loop) plan_loop(*node, inner);
      size.cost += cost(*node) + inner.cost;
      size.keeps_loop |= inner.keeps_loop;
      size.indexes_private |=
          inner.indexes_private || (node->op != Op::mark && !node->layout.empty() &&
                                    function.objects[node->object].space == Space::invocation);
    }
    return size;
  }

  void plan_loop(Node& loop, Size& size) {
    if (const auto passes = PassCounter(loop, escapes_).count()) loop.immediate = passes;
    const bool eager = loop.unroll || size.indexes_private;
    const std::uint64_t budget = eager ? eager_budget : size.keeps_loop ? 0 : plain_budget;
    // The last pass of a `for` loop only tests.
    const std::uint64_t total = size.cost * (loop.immediate - 1);
    if (loop.immediate == 0 || total > std::min(budget, growth_left_)) {
      size.keeps_loop = true;
      return;
    }
    unrolled_[&loop] = unrolled_any = true;
    growth_left_ -= total;
    size.cost = std::max(size.cost, total);
  }

  void rewrite(const Node& old) override {
    if (old.op != Op::loop) return copy(old);
    Nodes values = mapped(old.operands);
    const Node& last = *old.body.back();
    const auto pass = std::span(old.body).first(old.body.size() - (last.op == Op::repeat ? 1 : 0));
    for (std::uint64_t done = 0; unrolled_[&old] && done < old.immediate; ++done) {
      bind(old.results, values);
      rewrite_body(pass);
      if (!b.reachable()) return;
      values = mapped(last.operands);
    }
    copy_loop(old, values, [&](Node& loop) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const bool fixed =
            last.operands[i] == old.results[i] || last.operands[i] == old.operands[i];
        bind(old.results[i], fixed ? values[i] : loop.results[i]);
      }
      rewrite_body(old.body);
    });
  }

  NodeMap<Nodes> escapes_;
  NodeMap<bool> unrolled_;
  std::uint64_t growth_left_;
};

}  // namespace

bool unroll_loops(Function& function, bool may_grow) {
  Unroller unroller(function, find_escapes(function), may_grow ? growth_budget : 0);
  unroller.run();
  return unroller.unrolled_any;
}

}  // namespace heddle::cpu::passes
