// Fixes how many invocations a vector holds. Where that is the whole workgroup, they run in step
// and barriers go.
#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

class LaneAssigner : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Node& old) override {
    if (old.op == Op::local_index) {
      Node* base = b.make(Op::vector_base, Type::i32);
      bind(&old, b.binary(Op::add, base, b.make(Op::lane, Type::i32)));
    } else if (old.op != Op::barrier || function.vectors() > 1) {
      copy(old);
    }
  }
};

}  // namespace

void assign_lanes(Function& function, std::uint32_t lanes) {
  function.lanes = lanes;
  LaneAssigner(function).run();
}

}  // namespace heddle::cpu::passes
