// Turns an invocation's variables into values, where every access to them has a constant offset.
//
// Each offset is a slot. One walk keeps the current value of every slot. A block gains a result,
// and a loop a parameter, for each slot that is stored inside it and may be live at its end, or its
// top. A slot that nothing has stored reads 0.
//
// Every exit passes every result, so the work would be quadratic if a loop's temporaries counted as
// live all round it. A load therefore keeps its slot live only back to the stores that every path
// to it must meet.
#include <algorithm>
#include <map>
#include <utility>

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

/// Positions count statements in the order of the text, from 1.
constexpr std::size_t no_position = ~std::size_t{0};

struct Slot {
  Type type;
  std::size_t last_load = 0;
  /// Every path to the statement being traced has stored it at this position or a later one.
  std::size_t stored_since = 0;
  /// It is dead after any statement whose position is outside this half-open range.
  std::size_t live_begin = no_position;
  std::size_t live_end = 0;
  std::size_t listing = 0;
  Node* value = nullptr;
};

/// Changes to one field of slots, which last until the end of the body that makes them.
template <typename T, T Slot::* field>
class ScopedField {
 public:
  void set(Slot& slot, T value) { undo_.emplace_back(&slot, std::exchange(slot.*field, value)); }

  void within(const std::function<void()>& body) {
    const std::size_t before = undo_.size();
    body();
    for (; undo_.size() > before; undo_.pop_back())
      undo_.back().first->*field = undo_.back().second;
  }

 private:
  std::vector<std::pair<Slot*, T>> undo_;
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
    position_ = 0;
    trace(old_body());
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

  /// Finds where each slot is live.
  void trace(const Nodes& body) {
    for (const Node* node : body) {
      ++position_;
      Slot* slot = slot_of_[node];
      if (slot != nullptr && node->op == Op::load) {
        keep_live(*slot);
      } else if (slot != nullptr) {
        stored_since_.set(*slot, position_);
      } else if (node->op == Op::exit) {
        for (auto& [output, since] : outputs_[node->target]) {
          since = std::min(since, output->stored_since);
        }
      } else if (!node->body.empty()) {
        trace_inside(*node);
      }
    }
  }

  void trace_inside(const Node& owner) {
    if (owner.op == Op::block) {
      for (Slot* slot : stored_in(owner)) {
        if (slot->last_load > extents_[&owner].end)
          outputs_[&owner].emplace_back(slot, no_position);
      }
    }
    if (owner.op == Op::loop) loops_.push_back(&owner);
    stored_since_.within([&] { trace(owner.body); });
    if (owner.op == Op::loop) loops_.pop_back();
    for (const auto& [slot, since] : outputs_[&owner]) stored_since_.set(*slot, since);
  }

  void keep_live(Slot& slot) {
    // In a loop that has not stored the slot yet, the load may see any store of an earlier pass.
    const auto loop = std::ranges::find_if(
        loops_, [&](const Node* open) { return extents_[open].begin > slot.stored_since; });
    slot.live_begin = std::min(slot.live_begin, slot.stored_since);
    slot.live_end = std::max(slot.live_end, loop == loops_.end() ? position_ : extents_[*loop].end);
  }

  /// Each slot once, and none that is pinned.
  std::vector<Slot*> stored_in(const Node& owner) {
    const Extent& extent = extents_[&owner];
    std::vector<Slot*> slots;
    ++listings_;
    for (std::size_t i = extent.first_store; i < extent.end_store; ++i) {
      Slot* slot = slot_of_[stores_[i]];
      if (pinned_[stores_[i]->object]) continue;
      if (std::exchange(slot->listing, listings_) != listings_) slots.push_back(slot);
    }
    return slots;
  }

  [[nodiscard]] bool is_private_access(const Node& node) const {
    return node.op >= Op::load && node.op <= Op::atomic &&
           function.objects[node.object].space == Space::invocation;
  }

  void rewrite(const Node& old) override {
    if (is_private_access(old) && !loaded_[old.object]) return;
    if (is_private_access(old) && !pinned_[old.object]) {
      if (old.op == Op::load) return bind(&old, value(*slot_of_[&old]));
      return values_.set(*slot_of_[&old], mapped(old.operands.back()));
    }
    switch (old.op) {
      case Op::block: return rewrite_block(old);
      case Op::when: return values_.within([&] { copy(old); });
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
      values_.within([&] { rewrite_body(old.body); });
    });
    if (b.reachable()) receive(old, results);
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
    const std::size_t join = owner.op == Op::loop ? extent.begin : extent.end;
    for (Slot* slot : stored_in(owner)) {
      if (slot->live_begin <= join && join < slot->live_end) carried_[&owner].push_back(slot);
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
    for (Slot* slot : carried_[&owner]) values_.set(*slot, values[next++]);
  }

  Node* value(const Slot& slot) {
    return slot.value != nullptr ? slot.value : b.constant(slot.type, 0);
  }

  std::vector<bool> pinned_;
  std::vector<bool> loaded_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, Slot> slots_;
  NodeMap<Slot*> slot_of_;
  NodeMap<Extent> extents_;
  NodeMap<std::vector<Slot*>> carried_;
  std::vector<const Node*> stores_;
  std::vector<const Node*> loops_;
  /// For a block, the slots that are loaded after it, each with its exits' least `stored_since`.
  NodeMap<std::vector<std::pair<Slot*, std::size_t>>> outputs_;
  ScopedField<std::size_t, &Slot::stored_since> stored_since_;
  ScopedField<Node*, &Slot::value> values_;
  std::size_t position_ = 0;
  std::size_t listings_ = 0;
};

}  // namespace

void promote_variables(Function& function) { Promoter(function).run(); }

}  // namespace heddle::cpu::passes
