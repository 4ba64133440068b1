// Wraps the work between barriers in regions, each of which runs for every vector in turn.
//
// The control flow around barriers is uniform by now. It stays outside the regions, with its
// counters, and runs once for the workgroup. Any other value that a later region needs is computed
// again there if that is cheap, which also keeps its stride known, and is otherwise saved.
#include <algorithm>
#include <utility>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/wide_statements.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

constexpr unsigned max_recomputed_cost = 32;

struct Value {
  /// The run of statements that defines it. Results of wide statements belong to none.
  std::uint32_t run = 0;
  /// Of computing it from uniform values and the invocation's position; too much if it cannot be.
  unsigned cost = max_recomputed_cost + 1;
  std::optional<std::uint64_t> slot;
  /// The last run that was given a copy.
  std::uint32_t fetched_in = 0;
};

class Splitter : public Rewriter {
 public:
  Splitter(Function& rewritten, NodeMap<bool> wide) : Rewriter(rewritten), wide_(std::move(wide)) {}

  void run() {
    survey(old_body());
    split(old_body(), nullptr);
  }

 private:
  using Statements = std::span<Node* const>;

  /// Calls `visit` with each run of narrow statements and the wide one after it, if any. A run may
  /// be empty, and what the wide statement passes on is gathered at its end.
  template <typename Visit>
  void for_each_run(Statements body, const Visit& visit) {
    while (!body.empty()) {
      const auto end = std::ranges::find_if(
          body, [&](const Node* node) { return wide_[node] || node->op == Op::repeat; });
      visit(Statements(body.begin(), end), end == body.end() ? nullptr : *end);
      body = Statements(end == body.end() ? end : end + 1, body.end());
    }
  }

  void survey(const Nodes& body) {
    for_each_run(body, [&](Statements narrow, const Node* wide) {
      const std::uint32_t run = ++runs_;
      run_of_[narrow.empty() ? wide : narrow.front()] = run;
      const auto note_uses = [&](const Node& user) {
        for (const Node* operand : user.operands) {
          if (crosses(operand, run) && !is_cheap(operand)) give_slot(operand);
        }
      };
      walk(Nodes(narrow.begin(), narrow.end()), [&](const Node& node) {
        note_uses(node);
        values_[&node] = {.run = run, .cost = recomputing_cost(node)};
        for (const Node* result : node.results) values_[result].run = run;
      });
      if (wide == nullptr) return;
      note_uses(*wide);
      for (const Node* result : wide->results) {
        if (result->level != Level::group) give_slot(result);
      }
      survey(wide->body);
    });
  }

  unsigned recomputing_cost(const Node& node) {
    unsigned total = node.kind() == Kind::pure ? cost(node) : max_recomputed_cost + 1;
    for (const Node* operand : node.operands) {
      if (operand->level != Level::group) total += values_[operand].cost;
    }
    return std::min(total, max_recomputed_cost + 1);
  }

  bool crosses(const Node* value, std::uint32_t run) {
    return value->level != Level::group && values_[value].run != run;
  }

  bool is_cheap(const Node* value) { return values_[value].cost <= max_recomputed_cost; }

  void give_slot(const Node* value) {
    if (values_[value].slot) return;
    values_[value].slot = function.saved.size();
    function.saved.push_back({value->type, value->level});
  }

  void split(const Nodes& body, const Node* owner) {
    for_each_run(body, [&](Statements narrow, const Node* wide) {
      if (!b.reachable()) return;
      run_ = run_of_[narrow.empty() ? wide : narrow.front()];
      bool endless = false;
      const auto fill = [&] {
        for (Node* const& old : narrow) rewrite_narrow(old);
        endless = !b.reachable();
        if (wide != nullptr && !endless) end_run(*wide, owner);
      };
      if (needs_region(narrow, wide)) {
        b.region(fill);
      } else {
        fill();
      }
      // Nothing follows a region that never ends, but its body still needs a terminator.
      if (endless) return b.loop({}, [&](Node&) { b.append(Op::repeat); });
      if (wide != nullptr) rewrite_wide(*wide, owner);
    });
  }

  bool needs_region(Statements narrow, const Node* wide) {
    const auto is_uniform = [&](const Node* node) {
      return node->level == Level::group && node->kind() <= Kind::observing;
    };
    if (!std::ranges::all_of(narrow, is_uniform)) return true;
    if (wide == nullptr) return false;
    return wide->op == Op::group_any ||
           (wide->kind() == Kind::terminator && !wide->operands.empty());
  }

  void rewrite_narrow(Node* const& old) {
    if (!b.reachable()) return;
    walk({old}, [&](const Node& user) { fetch_operands(user); });
    rewrite_body({&old, 1});
    if (!b.reachable() || old->op == Op::loop) return;
    save(old, old);
    for (const Node* result : old->results) save(result, result);
  }

  void end_run(const Node& wide, const Node* owner) {
    fetch_operands(wide);
    if (wide.op == Op::group_any) copy(wide);
    if (wide.kind() != Kind::terminator) return;
    const Nodes& results = receiver(wide, owner).results;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i] != wide.operands[i]) save(results[i], wide.operands[i]);
    }
  }

  void fetch_operands(const Node& user) {
    for (const Node* operand : user.operands) {
      if (!crosses(operand, run_)) continue;
      if (std::exchange(values_[operand].fetched_in, run_) == run_) continue;
      if (is_cheap(operand)) {
        fetch_operands(*operand);
        b.precise = operand->precise;
        copy(*operand);
      } else {
        bind(operand,
             b.across(Op::restore, operand->type, {}, Op::constant, *values_[operand].slot));
      }
    }
  }

  void save(const Node* as, const Node* value) {
    if (const auto slot = values_[as].slot) {
      b.append(Op::save, Type::none, {mapped(value)})->immediate = *slot;
    }
  }

  static const Node& receiver(const Node& terminator, const Node* owner) {
    if (terminator.op == Op::loop) return terminator;
    return terminator.op == Op::exit ? *terminator.target : *owner;
  }

  /// The entries that go with a statement's uniform results. The others travel as saved values.
  static Nodes uniform_part(const Nodes& entries, const Node& receiver) {
    Nodes kept;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (receiver.results[i]->level == Level::group) kept.push_back(entries[i]);
    }
    return kept;
  }

  void rewrite_wide(const Node& old, const Node* owner) {
    const auto passed = [&] { return mapped(uniform_part(old.operands, receiver(old, owner))); };
    b.location = old.location;
    switch (old.op) {
      case Op::block: {
        const Nodes results = b.block([&](Node* block) {
          bind(&old, block);
          split(old.body, &old);
        });
        if (b.reachable()) bind(uniform_part(old.results, old), results);
        return;
      }
      case Op::when: return b.when(mapped(old.operands[0]), [&] { split(old.body, &old); });
      case Op::loop:
        return copy_loop(old, passed(), [&](Node& loop) {
          bind(uniform_part(old.results, old), loop.results);
          split(old.body, &old);
        });
      case Op::exit: return b.exit(mapped(old.target), passed());
      case Op::repeat: b.append(Op::repeat, Type::none, passed()); return;
      default: return;
    }
  }

  NodeMap<bool> wide_;
  NodeMap<Value> values_;
  /// By the first statement of each run.
  NodeMap<std::uint32_t> run_of_;
  std::uint32_t runs_ = 0;
  std::uint32_t run_ = 0;
};

}  // namespace

void split_at_barriers(Function& function) {
  Splitter(function, find_wide_statements(function)).run();
}

}  // namespace heddle::cpu::passes
