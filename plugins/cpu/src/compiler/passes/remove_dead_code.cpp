// Removes the values, block results and loop parameters that no effect or decision depends on.
#include <utility>

#include "compiler/passes/passes.hpp"

namespace heddle::cpu::passes {
namespace {

using namespace ir;

class Sweeper {
 public:
  /// Keeps what must stay, and records which values each result may take.
  void survey(const Nodes& body, const Node* owner) {
    for (const Node* node : body) {
      if (const Node* receiver = receiver_of(*node, owner)) {
        for (std::size_t i = 0; i < node->operands.size(); ++i) {
          sources_[receiver->results[i]].push_back(node->operands[i]);
        }
        live_[node] = true;
      } else if (node->kind() >= Kind::effect) {
        keep(node);
      }
      survey(node->body, node);
    }
  }

  void mark() {
    while (!pending_.empty()) {
      const Node* node = pending_.back();
      pending_.pop_back();
      for (const Node* operand : node->operands) read(operand);
      for (const Node* source : sources_[node]) read(source);
      if (node->op == Op::result) keep(node->target);
    }
  }

  void sweep(Nodes& body, const Node* owner) {
    std::erase_if(body, [&](const Node* node) { return !live_[node]; });
    for (Node* node : body) {
      if (const Node* receiver = receiver_of(*node, owner)) {
        drop_unused(node->operands, receiver->results);
      }
      node->uses = uses_[node];
      sweep(node->body, node);
      if (node->op == Op::read_runs || node->op == Op::gather_elements)
        drop_unused(node->layout, node->results);
      std::erase_if(node->results, [&](const Node* result) { return !live_[result]; });
    }
  }

 private:
  /// The statement whose results this one's operands become, if any.
  static const Node* receiver_of(const Node& node, const Node* owner) {
    switch (node.op) {
      case Op::exit: return node.target;
      case Op::loop: return &node;
      case Op::repeat: return owner;
      default: return nullptr;
    }
  }

  void keep(const Node* node) {
    if (!std::exchange(live_[node], true)) pending_.push_back(node);
  }

  void read(const Node* value) {
    ++uses_[value];
    keep(value);
  }

  template <typename T>
  void drop_unused(std::vector<T>& entries, const Nodes& results) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (live_[results[i]]) entries[kept++] = entries[i];
    }
    entries.resize(kept);
  }

  NodeMap<bool> live_;
  NodeMap<std::uint32_t> uses_;
  NodeMap<Nodes> sources_;
  std::vector<const Node*> pending_;
};

}  // namespace

void remove_dead_code(Function& function) {
  Sweeper sweeper;
  sweeper.survey(function.body, nullptr);
  sweeper.mark();
  sweeper.sweep(function.body, nullptr);
}

}  // namespace heddle::cpu::passes
