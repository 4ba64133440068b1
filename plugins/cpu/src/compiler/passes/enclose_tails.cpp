// Gives what follows a block's last barrier a block of its own. A `return` there, as after loading
// a tile, then passes no barrier, and nothing needs predicating on its account.
#include <algorithm>
#include <utility>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/passes/wide_statements.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

class TailEncloser : public Rewriter {
 public:
  TailEncloser(Function& rewritten, NodeMap<bool> holders)
      : Rewriter(rewritten), holders_(std::move(holders)) {}

 private:
  void rewrite(const Node& old) override {
    if (old.op != Op::block || !holders_[&old] || holders_[old.body.back()]) return copy(old);
    const auto tail = std::find_if(old.body.rbegin(), old.body.rend(), [&](const Node* node) {
                        return holders_[node];
                      }).base();
    const Nodes results = b.block([&](Node* whole) {
      bind(&old, whole);
      rewrite_body({old.body.begin(), tail});
      if (!b.reachable()) return;
      const Nodes values = b.block([&](Node* inner) {
        bind(&old, inner);
        rewrite_body({tail, old.body.end()});
      });
      if (b.reachable()) b.exit(whole, values);
    });
    if (b.reachable()) bind(old.results, results);
  }

  NodeMap<bool> holders_;
};

}  // namespace

void enclose_tails(Function& function) {
  TailEncloser(function, find_barrier_holders(function)).run();
}

}  // namespace heddle::cpu::passes
