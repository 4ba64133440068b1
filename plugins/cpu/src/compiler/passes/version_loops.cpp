// Gives a short scalar loop over a range, `for (k = start; k < end; ++k) ... a[k]`, a second
// version for when the range is of a modest length and lies inside `a`. That version tests neither
// the bounds of `a[k]` nor, as its passes are bounded, for a stop. With one lane, there is no other
// work to hide those branches behind.
#include <algorithm>
#include <unordered_map>

#include "compiler/ir/facts.hpp"
#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

constexpr double max_pass_cost = 64;
constexpr std::uint64_t max_passes = 1 << 14;

/// How a value goes from one pass to the next. All that comes from outside the loop is fixed.
enum class Trend : std::uint8_t { fixed, rising, unknown };

/// A loop that ends once `index`, which goes up by one, has reached `end`.
class CountedLoop {
 public:
  static std::optional<CountedLoop> find(const Function& function, const Node& loop) {
    bool nests = false;
    walk(loop.body,
         [&](const Node& node) { nests |= node.op == Op::loop || node.op == Op::region; });
    if (nests || loop.immediate != 0 || loop.body.back()->op != Op::repeat ||
        running_cost(loop.body) > max_pass_cost) {
      return std::nullopt;
    }
    for (const Node* statement : loop.body) {
      if (statement->op != Op::when) continue;
      const Node* test = statement->operands[0];
      if (test->op != Op::ule && test->op != Op::sle) continue;
      CountedLoop counted(function, loop, *statement);
      if (counted.find_counter() && !counted.accesses.empty()) return counted;
    }
    return std::nullopt;
  }

  Trend trend(const Node* node) const {
    const auto found = trends_.find(node);
    return found == trends_.end() ? Trend::fixed : found->second;
  }

  const Node* end;
  const Node* index;
  /// What the first index is the sum of.
  std::vector<const Node*> start_terms;
  /// The loop's values that follow from the index and from what is outside, in order.
  Nodes foreseen;
  /// Those past the exit that are inside their objects for every index, if they are for the last.
  std::vector<const Node*> accesses;

 private:
  CountedLoop(const Function& function, const Node& loop, const Node& exit)
      : end(exit.operands[0]->operands[0]),
        index(exit.operands[0]->operands[1]),
        function_(function),
        loop_(loop) {
    for (const Node* result : loop.results) trends_[result] = Trend::unknown;
    trends_[index] = Trend::rising;
    bool past_exit = false;
    for (Node* statement : loop.body) {
      walk({statement}, [&](Node& node) { follow(node, past_exit); });
      past_exit |= statement == &exit;
    }
  }

  void follow(Node& node, bool past_exit) {
    for (const Node* result : node.results) trends_[result] = Trend::unknown;
    if (&node == index) return;
    trends_[&node] = deduce_trend(node);
    if (trend(&node) != Trend::unknown) return foreseen.push_back(&node);
    if (!past_exit || (node.op != Op::read && node.op != Op::write)) return;
    const Node& valid = *node.operands[1];
    // A choice of version that split the workgroup would make the loop's uniform results differ.
    if (valid.level > std::max(index->level, end->level)) return;
    if (valid.op == Op::ult && trend(valid.operands[0]) != Trend::unknown &&
        trend(valid.operands[1]) == Trend::fixed) {
      accesses.push_back(&node);
    }
  }

  Trend deduce_trend(const Node& node) const {
    const bool is_parameter = node.op == Op::read && function_.objects[node.object].is_immutable();
    if (node.kind() != Kind::pure && !is_parameter) return Trend::unknown;
    Trend most = Trend::fixed;
    for (const Node* operand : node.operands) most = std::max(most, trend(operand));
    return most != Trend::rising || keeps_order(node) ? most : Trend::unknown;
  }

  /// Whether larger operands never give a smaller result.
  static bool keeps_order(const Node& node) {
    if (node.op != Op::add && node.op != Op::mul) return node.op == Op::zext;
    return !may_wrap(node.op, node.type, node.operands[0]->facts, node.operands[1]->facts);
  }

  /// The index must be a counter, or a counter and something fixed.
  bool find_counter() {
    Nodes terms = index->op == Op::add ? index->operands : Nodes{};
    for (std::size_t i = 0; i < loop_.results.size(); ++i) {
      const Node* counter = loop_.results[i];
      const Node& next = *loop_.body.back()->operands[i];
      if (next.op != Op::add || next.operands[0] != counter || !next.operands[1]->equals(1) ||
          (index != counter && std::ranges::count(terms, counter) != 1)) {
        continue;
      }
      std::erase(terms, counter);
      start_terms = {loop_.operands[i]};
      start_terms.insert(start_terms.end(), terms.begin(), terms.end());
      return trend(start_terms.back()) == Trend::fixed && trend(end) == Trend::fixed;
    }
    return false;
  }

  const Function& function_;
  const Node& loop_;
  std::unordered_map<const Node*, Trend> trends_;
};

class Versioner : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Node& old) override {
    if (old.op == Op::loop) {
      if (const auto counted = CountedLoop::find(function, old)) add_version(old, *counted);
      if (!b.reachable()) return;
    }
    if (version_ == nullptr) return copy(old);
    if (version_->trend(&old) == Trend::fixed) return;  // It stands before the loop.
    if (std::ranges::count(version_->accesses, &old) == 0) return copy(old);
    // Accesses outside this version may share the test.
    const Node* valid = old.operands[1];
    Node* test = mapped(valid);
    bind(valid, b.boolean(true));
    copy(old);
    bind(valid, test);
  }

  void add_version(const Node& old, const CountedLoop& counted) {
    b.when(suits(counted), [&] {
      version_ = &counted;
      copy_loop(old, mapped(old.operands), [&](Node& loop) {
        loop.immediate = max_passes + 1;  // The last one only leaves.
        bind(old.results, loop.results);
        rewrite_body(old.body);
      });
      version_ = nullptr;
    });
  }

  /// Whether the range is short enough, and each access is inside its object for the last index.
  Node* suits(const CountedLoop& counted) {
    const auto copy_foreseen = [&](Trend trend) {
      for (Node* value : counted.foreseen) {
        if (counted.trend(value) == trend) rewrite_body({&value, 1});
      }
    };
    copy_foreseen(Trend::fixed);
    Node* end = mapped(counted.end);
    Node* start = b.constant(end->type, 0);
    for (const Node* term : counted.start_terms) start = b.binary(Op::add, start, mapped(term));
    bind(counted.index, b.with(Op::sub, end, 1));
    copy_foreseen(Trend::rising);

    // This serves a signed loop too: it ends at once if only `end` is negative.
    Node* all = b.binary(Op::ult, start, end);
    const auto require = [&](Node* test) { all = b.binary(Op::bit_and, all, test); };
    require(b.with(Op::ule, b.resize(b.binary(Op::sub, end, start), Type::i64), max_passes));
    for (const Node* access : counted.accesses) {
      const Nodes compared = mapped(access->operands[1]->operands);
      require(b.binary(Op::ult, compared[0], compared[1]));
    }
    return all;
  }

  /// The loop whose second version is being built, if any.
  const CountedLoop* version_ = nullptr;
};

}  // namespace

void version_loops(Function& function) { Versioner(function).run(); }

}  // namespace heddle::cpu::passes
