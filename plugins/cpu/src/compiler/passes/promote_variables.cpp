// Turns an invocation's variables into values, where every access to them has a constant offset.
//
// Each offset is a slot. One walk keeps the current value of every slot. A block gains a result,
// and a loop a parameter, for each slot that is stored inside it and may be loaded later. A slot
// that nothing has stored reads 0.
#include <map>
#include <utility>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

struct Slot {
  Type type;
  std::size_t last_load = 0;  ///< As a position in the order of statements.
  const Node* listed_for = nullptr;
  Node* value = nullptr;
};

/// The positions that a control statement covers, and the part of the list of stores inside it.
struct Extent {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t first_store = 0;
  std::size_t end_store = 0;
};

class Promoter : public Rewriter {
 public:
  explicit Promoter(Function& promoted)
      : Rewriter(promoted), pinned_(promoted.objects.size()), loaded_(promoted.objects.size()) {
    survey(old_body());
  }

 private:
  void survey(const Nodes& body) {
    for (const Node* node : body) {
      ++position_;
      if (is_private_access(*node)) note_access(*node);
      if (node->body.empty()) continue;
      Extent& extent = extents_[node] = {.begin = position_, .first_store = stores_.size()};
      survey(node->body);
      extent.end = position_;
      extent.end_store = stores_.size();
    }
  }

  void note_access(const Node& node) {
    if (node.op != Op::store) loaded_[node.object] = true;
    if (node.op == Op::atomic || !node.layout.empty()) {
      pinned_[node.object] = true;
      return;
    }
    const Type type = node.op == Op::load ? node.type : node.operands.back()->type;
    Slot& slot = slots_.try_emplace({node.object, node.immediate}, Slot{type}).first->second;
    if (slot.type != type) pinned_[node.object] = true;
    slot_of_[&node] = &slot;
    if (node.op == Op::load) {
      slot.last_load = position_;
    } else {
      stores_.push_back(&node);
    }
  }

  [[nodiscard]] bool is_private_access(const Node& node) const {
    return node.op >= Op::load && node.op <= Op::atomic &&
           function.objects[node.object].space == Space::invocation;
  }

  void rewrite(const Node& old) override {
    if (is_private_access(old) && !loaded_[old.object]) return;
    if (is_private_access(old) && !pinned_[old.object]) {
      if (old.op == Op::load) return bind(&old, value(*slot_of_[&old]));
      return assign(*slot_of_[&old], mapped(old.operands.back()));
    }
    switch (old.op) {
      case Op::block: return rewrite_block(old);
      case Op::when: return rewrite_when(old);
      case Op::loop: return rewrite_loop(old);
      case Op::exit: return b.exit(mapped(old.target), passed(old, *old.target));
      case Op::repeat: b.append(Op::repeat, Type::none, passed(old, *loops_.back())); return;
      default: return copy(old);
    }
  }

  void rewrite_block(const Node& old) {
    list_carried(old);
    const Nodes results = b.block([&](Node* block) {
      bind(&old, block);
      rewrite_body(old.body);
    });
    if (b.reachable()) receive(old, results);
  }

  void rewrite_when(const Node& old) {
    const std::size_t before = undo_.size();
    copy(old);
    for (; undo_.size() > before; undo_.pop_back()) undo_.back().first->value = undo_.back().second;
  }

  void rewrite_loop(const Node& old) {
    loops_.push_back(&old);
    list_carried(old);
    copy_loop(old, passed(old, old), [&](Node& loop) {
      receive(old, loop.results);
      rewrite_body(old.body);
    });
    loops_.pop_back();
  }

  void list_carried(const Node& owner) {
    const Extent& extent = extents_[&owner];
    const std::size_t later = loops_.empty() ? extent.end : extents_[loops_.front()].begin;
    for (std::size_t i = extent.first_store; i < extent.end_store; ++i) {
      Slot* slot = slot_of_[stores_[i]];
      if (pinned_[stores_[i]->object] || slot->last_load <= later) continue;
      if (std::exchange(slot->listed_for, &owner) != &owner) carried_[&owner].push_back(slot);
    }
  }

  Nodes passed(const Node& from, const Node& to) {
    Nodes values = mapped(from.operands);
    for (const Slot* slot : carried_[&to]) values.push_back(value(*slot));
    return values;
  }

  void receive(const Node& owner, const Nodes& values) {
    bind(owner.results, values);
    std::size_t next = owner.results.size();
    for (Slot* slot : carried_[&owner]) assign(*slot, values[next++]);
  }

  Node* value(const Slot& slot) {
    return slot.value != nullptr ? slot.value : b.constant(slot.type, 0);
  }

  void assign(Slot& slot, Node* assigned) {
    undo_.emplace_back(&slot, std::exchange(slot.value, assigned));
  }

  std::vector<bool> pinned_;
  std::vector<bool> loaded_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, Slot> slots_;
  NodeMap<Slot*> slot_of_;
  NodeMap<Extent> extents_;
  NodeMap<std::vector<Slot*>> carried_;
  std::vector<const Node*> stores_;
  std::vector<const Node*> loops_;
  std::vector<std::pair<Slot*, Node*>> undo_;
  std::size_t position_ = 0;
};

}  // namespace

void promote_variables(Function& function) { Promoter(function).run(); }

}  // namespace heddle::cpu::passes
