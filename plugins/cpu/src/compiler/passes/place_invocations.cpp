// Decides which invocations stand side by side, and writes their ids in terms of that order.
//
// Usually they are a workgroup's, by local index. But where invocations never cooperate, the
// workgroup's shape means nothing, and a poor one would leave lanes idle or cut each vector into
// short rows. There the same row of many neighbouring workgroups is run as one: a span.
#include <algorithm>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

/// The widest vector. A span is a multiple of this many workgroups, so it is whole vectors.
constexpr std::uint32_t span_unit = 64;
/// Workgroups that are narrower than this, and taller than a row, suggest that the grid is too.
constexpr std::uint32_t least_spanned_width = 4;

struct Traits {
  bool cooperates = false;
  /// It needs its x position within a workgroup, which varies oddly along a span.
  bool sees_group = false;
  bool loops = false;
  bool loops_diverge = false;
  /// A loop loads what varies along x alone, so that a vector of several rows loads it once.
  bool rows_share_loads = false;
  /// In a loop, it could be waiting for another workgroup.
  bool watches_memory = false;
};

class TraitFinder {
 public:
  explicit TraitFinder(const Function& function)
      : function_(function), escapes_(find_escapes(function)) {
    visit(function.body, false);
  }

  Traits traits;

 private:
  void visit(const Nodes& body, bool in_loop) {
    for (const Node* node : body) {
      const auto by_row = [&](const Node* value) {
        return value->op == Op::result ? value->varying() : by_row_[value];
      };
      by_row_[node] = node->op == Op::local_row || std::ranges::any_of(node->operands, by_row);
      // The checker follows one workgroup at a time.
      traits.cooperates |= node->op == Op::barrier || node->op == Op::probe;
      traits.sees_group |=
          node->op == Op::local_index || (node->op == Op::group_id && node->immediate == 0);
      if (node->op == Op::loop) {
        traits.loops = true;
        traits.loops_diverge |= std::ranges::any_of(escapes_[node], &Node::varying);
      } else if (node->op >= Op::load && node->op <= Op::atomic) {
        const Object& object = function_.objects[node->object];
        traits.cooperates |= object.space == Space::shared;
        traits.watches_memory |= object.coherent;
        traits.rows_share_loads |=
            in_loop && object.is_bound() && node->varying() && !by_row_[node];
      }
      visit(node->body, in_loop || node->op == Op::loop);
    }
  }

  const Function& function_;
  NodeMap<Nodes> escapes_;
  NodeMap<bool> by_row_;
};

bool should_span(const Function& function, Isa isa) {
  const Traits traits = TraitFinder(function).traits;
  const std::uint32_t width = function.workgroup_size[0];
  if (function.lockstep || traits.cooperates || (traits.loops && traits.watches_memory) ||
      (width < least_spanned_width && function.rows() > 1)) {
    return false;
  }
  if (function.invocations() < register_lanes(isa)) return !traits.sees_group || !traits.loops;
  if (traits.sees_group || isa == Isa::scalar) return false;
  if (function.rows() == 1) return width % (2 * register_lanes(isa)) != 0;
  // A tile's lanes are closer than a row's, so they leave a loop more nearly together.
  return !traits.loops_diverge && (!traits.rows_share_loads || width < register_lanes(isa));
}

class InvocationPlacer : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void rewrite(const Node& old) override {
    if (Node* id = function.span != 0 ? along_span(old) : within_group(old)) return bind(&old, id);
    copy(old);
  }

  Node* within_group(const Node& old) {
    switch (old.op) {
      case Op::local_row: return b.with(Op::udiv, position(), width());
      case Op::global_x: return after_earlier_groups(b.with(Op::urem, position(), width()));
      default: return nullptr;
    }
  }

  Node* along_span(const Node& old) {
    switch (old.op) {
      case Op::global_x: return after_earlier_groups(position());
      case Op::local_index: {
        Node* before = b.with(Op::mul, b.make(Op::local_row, Type::i32), width());
        return b.binary(Op::add, before, b.with(Op::urem, position(), width()));
      }
      case Op::group_id:
        if (old.immediate != 0) return nullptr;
        return b.binary(Op::add, first_group(), b.with(Op::udiv, position(), width()));
      default: return nullptr;
    }
  }

  Node* after_earlier_groups(Node* x) {
    return b.binary(Op::add, b.with(Op::mul, first_group(), width()), x);
  }

  Node* position() { return b.make(Op::local_index, Type::i32); }
  Node* first_group() { return b.make(Op::group_id, Type::i32); }
  [[nodiscard]] std::uint32_t width() const { return function.workgroup_size[0]; }
};

}  // namespace

void place_invocations(Function& function, Isa isa, bool may_span) {
  if (may_span && should_span(function, isa)) {
    function.span = span_unit * std::max(1U, span_unit / function.workgroup_size[0]);
  }
  InvocationPlacer(function).run();
}

}  // namespace heddle::cpu::passes
