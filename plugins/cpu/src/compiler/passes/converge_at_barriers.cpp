// Makes every path to a barrier one that the whole workgroup takes, so that the function can be
// split there.
//
// Most kernels need nothing. The others return early, or decide on a value that is uniform in fact
// but not provably, such as a flag in shared memory. There, each invocation gets a variable that
// names the statement at whose end it waits, or is 0 while it runs. A divided decision sets that in
// place of jumping, all work is guarded by it, and a loop goes on while any invocation runs. So a
// barrier does not wait for those that have returned, and one that is reached divergently ends.
#include <algorithm>
#include <utility>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/wide_statements.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

class Converger : public Rewriter {
 public:
  Converger(Function& rewritten, NodeMap<bool> wide, NodeMap<Nodes> escapes)
      : Rewriter(rewritten),
        wide_(std::move(wide)),
        escapes_(std::move(escapes)),
        waits_at_{.object = rewritten.add_variable(Type::i32)} {}

  void run() { converge(old_body()); }

 private:
  /// Where the original body ended in a terminator, the new one may run off its end.
  void converge(std::span<Node* const> body) {
    while (!body.empty() && b.reachable()) {
      const Node& old = *body.front();
      std::size_t count = 1;
      if (wide_[&old]) {
        b.location = old.location;
        converge_wide(old);
      } else {
        const auto is_wide = [&](const Node* node) { return wide_[node]; };
        count = static_cast<std::size_t>(std::ranges::find_if(body, is_wide) - body.begin());
        converge_narrow(body.first(count));
      }
      body = body.subspan(count);
    }
  }

  /// What needs nothing that is guarded stays unguarded, and so keeps its level and its stride.
  void converge_narrow(std::span<Node* const> run) {
    const auto is_guarded = [&](const Node* value) { return in_guard_[value]; };
    Nodes rest;
    for (Node* const& old : run) {
      if (function.is_pure(*old) && std::ranges::none_of(old->operands, is_guarded)) {
        rewrite_body({&old, 1});
        continue;
      }
      rest.push_back(old);
      in_guard_[old] = true;
      for (const Node* result : old->results) in_guard_[result] = true;
    }
    if (!rest.empty()) guard(rest);
    for (const Node* old : rest) {
      in_guard_[old] = false;
      for (const Node* result : old->results) in_guard_[result] = false;
    }
  }

  void guard(std::span<Node* const> run) {
    if (run.front()->op == Op::repeat) return copy(*run.front());
    const bool repeats = run.back()->op == Op::repeat;
    // What follows is rewritten even if these statements turn out never to finish.
    for (const Node* old : run) {
      if (old->type != Type::none) bind(old, b.constant(old->type, 0));
      for (const Node* result : old->results) bind(result, b.constant(result->type, 0));
    }
    Node* idle = b.invert(running());
    b.block([&](Node* done) {
      guarded_ = done;
      b.when(idle, [&] { b.exit(done); });
      rewrite_body(run.first(run.size() - (repeats ? 1 : 0)));
      if (b.reachable()) b.exit(done);
    });
    if (repeats && b.reachable()) copy(*run.back());
  }

  /// Sees only the statements inside a guard, and pure ones.
  void rewrite(const Node& old) override {
    if (old.op != Op::exit || !wide_[old.target]) return copy(old);
    store_results(old, b.boolean(true));
    b.store(waits_at_, label(*old.target));
    note_waiting(*old.target);
    b.exit(guarded_);
  }

  void converge_wide(const Node& old) {
    switch (old.op) {
      case Op::block: return converge_block(old);
      case Op::when: return converge_when(old);
      case Op::loop: return converge_loop(old);
      case Op::exit:
        store_results(old, waited_at_[old.target] ? running() : b.boolean(true));
        return b.exit(mapped(old.target));
      case Op::group_any:
        return bind(&old, any(b.binary(Op::bit_and, mapped(old.operands[0]), running())));
      default: return copy(old);
    }
  }

  void converge_block(const Node& old) {
    for (const Node* result : old.results) {
      variables_[result].object = function.add_variable(result->type);
      b.store(variables_[result], b.constant(result->type, 0));
    }
    b.block([&](Node* block) {
      bind(&old, block);
      converge(old.body);
      if (b.reachable()) b.exit(block);
    });
    if (!b.reachable()) return;
    resume(old);
    for (const Node* result : old.results) bind(result, b.load(result->type, variables_[result]));
  }

  void converge_when(const Node& old) {
    Node* condition = mapped(old.operands[0]);
    if (old.level == Level::group) {
      b.block([&](Node* done) {
        const auto finish = [&] {
          if (b.reachable()) b.exit(done);
        };
        b.when(condition, [&] {
          converge(old.body);
          finish();
        });
        finish();
      });
      return;
    }
    Node* skips = b.binary(Op::bit_and, running(), b.invert(condition));
    b.store(waits_at_, b.select(skips, label(old), b.load(Type::i32, waits_at_)));
    note_waiting(old);
    converge(old.body);
    if (b.reachable()) resume(old);
  }

  void converge_loop(const Node& old) {
    for (const Node* exit : escapes_[&old]) {
      if (!wide_[exit]) note_waiting(*exit->target);
    }
    b.block([&](Node* done) {
      copy_loop(old, mapped(old.operands), [&](Node& loop) {
        bind(old.results, loop.results);
        if (open_waits_ != 0) b.when(b.invert(any(running())), [&] { b.exit(done); });
        converge(old.body);
        if (b.reachable()) b.exit(done);
      });
    });
  }

  void store_results(const Node& exit, Node* condition) {
    for (std::size_t i = 0; i < exit.operands.size(); ++i) {
      const Address& variable = variables_[exit.target->results[i]];
      Node* value = mapped(exit.operands[i]);
      b.store(variable, b.select(condition, value, b.load(value->type, variable)));
    }
  }

  void note_waiting(const Node& at) {
    if (!std::exchange(waited_at_[&at], true)) ++open_waits_;
  }

  void resume(const Node& at) {
    if (!waited_at_[&at]) return;
    Node* place = b.load(Type::i32, waits_at_);
    Node* resumes = --open_waits_ == 0 ? b.boolean(true) : b.binary(Op::eq, place, label(at));
    b.store(waits_at_, b.select(resumes, b.u32(0), place));
  }

  Node* running() {
    return open_waits_ == 0 ? b.boolean(true) : b.with(Op::eq, b.load(Type::i32, waits_at_), 0);
  }

  Node* any(Node* condition) { return b.across(Op::group_any, Type::b1, {condition}); }
  Node* label(const Node& statement) { return b.u32(statement.id + 1); }

  NodeMap<bool> wide_;
  NodeMap<Nodes> escapes_;
  Address waits_at_;
  NodeMap<Address> variables_;
  NodeMap<bool> waited_at_;
  NodeMap<bool> in_guard_;
  /// The enclosing statements at which invocations may be waiting by now.
  unsigned open_waits_ = 0;
  Node* guarded_ = nullptr;
};

}  // namespace

bool converge_at_barriers(Function& function) {
  NodeMap<bool> wide = find_wide_statements(function);
  bool divided = false;
  walk(function.body, [&](const Node& node) {
    const bool decides =
        node.op == Op::exit ? wide[node.target] : node.op == Op::when && wide[&node];
    divided |= decides && node.level != Level::group;
  });
  if (divided) Converger(function, std::move(wide), find_escapes(function)).run();
  return divided;
}

}  // namespace heddle::cpu::passes
