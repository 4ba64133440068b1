// A workgroup of several rows touches a few cache lines in each of many pages, which the
// processor's prefetchers do not follow. So each of its runs outside a loop also asks for the lines
// that the same access will need in the next workgroup.
#include <map>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

constexpr unsigned max_offset_depth = 16;
/// Past this many, accesses mostly share their lines, as in a stencil.
constexpr unsigned max_prefetched_accesses = 16;

class Prefetcher : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Node& old) override {
    loops_ += old.op == Op::loop ? 1 : 0;
    if (loops_ == 0 && (old.op == Op::read_runs || old.op == Op::write_runs)) prefetch(old);
    copy(old);
    loops_ -= old.op == Op::loop ? 1 : 0;
  }

  void prefetch(const Node& access) {
    if (function.objects[access.object].space != Space::storage || access.immediate == 0 ||
        ++accesses_ > max_prefetched_accesses) {
      return;
    }
    const std::size_t runs =
        access.operands.size() - (access.op == Op::write_runs ? access.layout.size() : 0);
    std::map<const Node*, Node*> known;
    for (const Node* offset : std::span(access.operands).first(runs)) {
      Node* next = in_next_group(mapped(offset), known, 0);
      if (next == mapped(offset)) return;
      Node* node = b.append(Op::prefetch, Type::none, {next});
      node->object = access.object;
      node->immediate = access.immediate * function.lanes / runs;
    }
  }

  /// Only a guess, where the value depends on memory.
  Node* in_next_group(Node* value, std::map<const Node*, Node*>& known, unsigned depth) {
    if (value->op == Op::group_id && value->immediate == 0) return b.with(Op::add, value, 1);
    if (value->op < Op::add || value->op > Op::trunc || depth == max_offset_depth) return value;
    Node*& next = known[value];
    if (next != nullptr) return next;
    Nodes operands;
    for (Node* operand : value->operands) {
      operands.push_back(in_next_group(operand, known, depth + 1));
    }
    return next = operands == value->operands ? value : b.make(value->op, value->type, operands);
  }

  unsigned loops_ = 0;
  unsigned accesses_ = 0;
};

}  // namespace

void prefetch_tiles(Function& function) {
  if (function.span == 0 && function.rows() > 1) Prefetcher(function).run();
}

}  // namespace heddle::cpu::passes
